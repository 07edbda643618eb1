import av


def damaged(path, start, end):
    """Zeroes the bytes of the pictures between two times, as a download with a missing part has them."""
    with av.open(str(path)) as container:
        packets = [packet for packet in container.demux(video=0) if packet.size]
        times = [(packet.pts - packets[0].pts) * packet.time_base for packet in packets]
    first, stop = (
        next(packet.pos for packet, time in zip(packets, times, strict=True) if time >= edge) for edge in (start, end)
    )
    data = path.read_bytes()
    path.write_bytes(data[:first] + bytes(stop - first) + data[stop:])
    return path
