from whyworlds.worlds.devices.world import Devices

__all__ = ["Devices"]
