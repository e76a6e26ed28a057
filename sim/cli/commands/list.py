def command() -> None:
    """List the bundled scenarios."""
    from whyworlds.loading import bundled

    titles = bundled.list()
    width = max(map(len, titles))
    for name, title in titles.items():
        print(f"{name:{width}}  {title}")
