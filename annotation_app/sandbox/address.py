HOST = "127.0.0.1"


def url(port: int) -> str:
    """By this name it is another site to a browser than Sluice on 127.0.0.1, as Amazon's was."""
    return f"http://localhost:{port}"
