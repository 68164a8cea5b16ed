import socket
from contextlib import contextmanager


@contextmanager
def reserved_port():
    """A loopback port that no other test is given. It refuses connections until one listens."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
