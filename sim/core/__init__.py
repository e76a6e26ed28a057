"""What worlds and agents share: time, events, the kernel, rules and the types of belief."""
