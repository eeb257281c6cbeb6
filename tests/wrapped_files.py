"""Builders of signed files, Outlook's mails and MIME parts."""

import base64
import binascii
import struct
import zlib
from datetime import datetime
from functools import cache

import compressed_rtf
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


@cache
def _signer():
    key = rsa.generate_private_key(65537, 2048)
    name = x509.Name.from_rfc4514_string("CN=Harbour Lane Stationers")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(2026, 1, 1), datetime(2036, 1, 1)
    )
    return builder.sign(key, hashes.SHA256()), key


def signed(content, encoding=Encoding.DER, *options):
    builder = pkcs7.PKCS7SignatureBuilder().set_data(content).add_signer(*_signer(), hashes.SHA256())
    return builder.sign(encoding, [pkcs7.PKCS7Options.Binary, *options])


def encrypted(content):
    builder = pkcs7.PKCS7EnvelopeBuilder().set_data(content).add_recipient(_signer()[0])
    return builder.encrypt(Encoding.SMIME, [])


def msg(body="Please find our invoice attached.", files=None, rtf=None):
    """An Outlook mail. A file is bytes, the `outlook_storage` of a forwarded mail, or an object's streams."""
    return compound_file(outlook_storage(body, files, header=32, rtf=rtf))


def outlook_storage(body, files=None, header=24, rtf=None):
    values = {0x0037: "Invoice for März", 0x0C1F: "accounts@harbour-lane.example", 0x1000: body, 0x1009: rtf}
    counts = struct.pack("<20xI", len(files or {})).ljust(header, b"\0")
    storage = _properties(counts, values)
    for index, (name, data) in enumerate((files or {}).items()):
        if isinstance(data, dict):
            attachment = _properties(bytes(8), {0x3707: name}) | {"__substg1.0_3701000D": data}
        else:
            attachment = _properties(bytes(8), {0x3707: name, 0x3701: data})
        storage[f"__attach_version1.0_#{index:08X}"] = attachment
    return storage


def _properties(header, values):
    streams, listing = {}, header
    for number, value in values.items():
        if value is None:
            continue
        kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
        listing += struct.pack("<HHIQ", kind, number, 6, len(data))
    return streams | {"__properties_version1.0": listing}


def compound_file(root):
    sectors, table, small, small_table, entries = bytearray(), [], bytearray(), [], []

    def store(data, space=sectors, chain=table, size=512):
        start, count = len(chain), -(-len(data) // size)
        space += bytes(data).ljust(count * size, b"\0")
        chain += [*range(start + 1, start + count), END][:count]
        return start if count else END

    def add(name, value):
        index = len(entries)
        entries.append(entry := {"name": name, "kind": 1, "next": FREE, "child": FREE, "start": 0, "size": 0})
        if isinstance(value, dict):
            for child in reversed([add(*each) for each in value.items()]):
                entries[child]["next"], entry["child"] = entry["child"], child
        else:
            start = store(value, small, small_table, 64) if len(value) < 4096 else store(value)
            entry.update(kind=2, start=start, size=len(value))
        return index

    def packed(name, kind, next, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", name, len(name), kind, 1, FREE, next, child, start, size)

    def numbers(values):
        return struct.pack(f"<{len(values)}I", *values)

    add("Root Entry", root)
    entries[0].update(kind=5, start=store(small), size=len(small))
    small_start = store(numbers(small_table))
    directory = store(b"".join(packed(**entry) for entry in entries))
    own = range(len(table), len(table) + len(table) // 127 + 1)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += numbers([len(own), directory, 0, 4096, small_start, -(-len(small_table) // 128), END, 0, *own])
    fat = numbers(table + [0xFFFFFFFD] * len(own)).ljust(512 * len(own), b"\xff")
    return header.ljust(512, b"\xff") + bytes(sectors) + fat


def packed_rtf(rtf):
    """RTF as Outlook keeps it. The library packs slowly, so a long text is only wrapped."""
    return compressed_rtf.compress(rtf, compressed=len(rtf) < 2000)


def winmail(files=None, body=None, properties=None):
    """A `winmail.dat`. A file is bytes, or its own properties; an `Embedded` value is a mail or an object."""
    content = b"\x78\x9f\x3e\x22\x01\x00" + tnef_attribute(0x9006, struct.pack("<I", 0x10000))
    content += tnef_attribute(0x9007, struct.pack("<II", 1252, 0))
    content += tnef_attribute(0x800C, body.encode("cp1252") + b"\0") if body else b""
    content += tnef_attribute(0x9003, _tnef_properties(properties or {}))
    for name, data in (files or {}).items():
        content += tnef_attribute(0x9002, bytes(14), 2) + tnef_attribute(0x8010, b"SHORT~1.DAT\0", 2)
        content += tnef_attribute(0x800F, data, 2) if isinstance(data, bytes) else b""
        own = {0x3707: name} | ({} if isinstance(data, bytes) else data)
        content += tnef_attribute(0x9005, _tnef_properties(own), 2)
    return content


class Embedded(bytes):
    pass


def tnef_attribute(number, data, level=1):
    return struct.pack("<BHHI", level, number, 6, len(data)) + data + struct.pack("<H", sum(data) % 0x10000)


def _tnef_properties(values):
    # The first is a list of two numbers, under a name.
    packed = struct.pack("<IHH16xII8sI2I", len(values) + 1, 0x1003, 0x8000, 1, 6, b"i\0d\0\0\0", 2, 7, 8)
    for number, value in values.items():
        kind, data = (0x1F, f"{value}\0".encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        kind, data = (0x0D, bytes(16) + data) if isinstance(value, Embedded) else (kind, data)
        packed += struct.pack("<HHII", kind, number, 1, len(data)) + data + bytes(-len(data) % 4)
    return packed


def uuencoded(name, content):
    lines = (binascii.b2a_uu(content[at : at + 45], backtick=True) for at in range(0, len(content), 45))
    return b"begin 644 %s\n%s`\nend\n" % (name.encode(), b"".join(lines))


def part(media_type, content, encoding="8bit", name=None):
    """A MIME part, which is a mail too. It is encoded only if the encoding is spelled in the usual way."""
    encode = {"base64": base64.encodebytes, "quoted-printable": binascii.b2a_qp}.get(encoding, bytes)
    head = f"Content-Type: {media_type}\nContent-Transfer-Encoding: {encoding}\n"
    head += f'Content-Disposition: attachment; filename="{name}"\n' if name else ""
    return f"{head}\n".encode() + encode(content.encode() if isinstance(content, str) else content)


def multipart(*parts, kind="mixed", before=b"", after=b""):
    mark = b"--b%08x" % zlib.crc32(b"".join(parts))
    head = b'Content-Type: multipart/%s; boundary="%s"\n\n' % (kind.encode(), mark[2:])
    return head + before + b"".join(b"\n%s\n%s" % (mark, each) for each in parts) + b"\n%s--\n" % mark + after
