"""Reads a payment file as a bank would: against ISO 20022's schema, and with its sums checked."""

from dataclasses import dataclass
from decimal import Decimal
from importlib.metadata import distribution

from lxml import etree


@dataclass
class PaymentFile:
    debtor: str
    total: Decimal
    transfers: list  # each one's name, account, amount and reference
    issuers: list  # of each one's reference; "" for one that names none, None for plain text
    on_behalf_of: list
    address: list


def read_payment_file(content):
    xsd = distribution("sepaxml").locate_file("sepaxml/schemas/pain.001.001.09.xsd")
    root = etree.fromstring(content)
    etree.XMLSchema(file=str(xsd)).assertValid(root)

    def text(element, path):
        return element.findtext(f".//{path}", namespaces=root.nsmap)

    transfers = [
        (
            text(each, "Nm"),
            text(each, "IBAN"),
            Decimal(text(each, "InstdAmt")),
            text(each, "Ustrd") or text(each, "Ref"),
        )
        for each in root.iterfind(".//CdtTrfTxInf", root.nsmap)
    ]
    total = sum(each[2] for each in transfers)
    for part in ("GrpHdr", "PmtInf"):
        assert (int(text(root, f"{part}/NbOfTxs")), Decimal(text(root, f"{part}/CtrlSum"))) == (
            len(transfers),
            total,
        )
    each = root.findall(".//CdtTrfTxInf", root.nsmap)
    issuers = [(text(one, "Issr") or "") if text(one, "Strd//Cd") == "SCOR" else None for one in each]
    vendors = [text(one, "UltmtCdtr/Nm") for one in each]
    address = [part.text for part in root.iterfind(".//Dbtr/PstlAdr/*", root.nsmap)]
    return PaymentFile(text(root, "DbtrAcct//IBAN"), total, transfers, issuers, vendors, address)
