"""TCP servers that run in the mock cell's one loop."""

import selectors
import socket
import struct
from contextlib import suppress


class Peer:
    def __init__(self, connection):
        self.connection, self.received = connection, b""

    def send(self, data):
        with suppress(OSError):
            self.connection.sendall(data)

    def lines(self):
        *whole, self.received = self.received.split(b"\n")
        return [line.decode() for line in whole]


class Server:
    """Calls `handle` with a Peer whenever that has sent something."""

    def __init__(self, selector, address, handle, greeting=b""):
        assert address[0].startswith("127.")
        self._selector, self._handle, self._greeting = selector, handle, greeting
        self._listener = socket.create_server(address)
        self.peers, self.visits = [], 0
        self.refusing = self.unplugged = False
        selector.register(self._listener, selectors.EVENT_READ, self._accept)

    def hang_up(self):
        for peer in list(self.peers):
            self._drop(peer)

    def unplug(self):
        """As a pulled cable: nothing is closed, and what is sent meanwhile waits."""
        self.unplugged = True
        for peer in self.peers:
            self._selector.unregister(peer.connection)

    def plug_in(self):
        self.unplugged = False
        for peer in self.peers:
            self._listen_to(peer)

    def close(self):
        self.hang_up()
        self._selector.unregister(self._listener)
        self._listener.close()

    def _accept(self):
        connection, _ = self._listener.accept()
        self.visits += 1
        if self.refusing or self.unplugged:
            connection.close()
            return
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setblocking(False)
        self.peers.append(peer := Peer(connection))
        self._listen_to(peer)
        peer.send(self._greeting)

    def _listen_to(self, peer):
        self._selector.register(peer.connection, selectors.EVENT_READ, lambda: self._read(peer))

    def _read(self, peer):
        if peer not in self.peers or self.unplugged:
            return
        try:
            data = peer.connection.recv(1 << 20)
        except OSError:
            data = b""
        if data:
            peer.received += data
            self._handle(peer)
        else:
            self._drop(peer)

    def _drop(self, peer):
        self.peers.remove(peer)
        if not self.unplugged:
            self._selector.unregister(peer.connection)
        peer.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        peer.connection.close()
