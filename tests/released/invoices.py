"""Documents of the stored states that a test sends more of."""

from decimal import Decimal

from tests import samples


def hungarian(number, day, net):
    return samples.pdf(
        [
            "Tisza Nyomda Kft",
            "Számla",
            f"Sorszám:\t{number}",
            f"Vevőkód:\t{number}9",
            f"Kelte:\t2026-03-{day}",
            "Teljesítés:\t2026-02-27",
            f"Adóalap\t\t{net}.00 EUR",
            f"Áfa 27%\t\t{Decimal(net) * Decimal('0.27')} EUR",
            f"Fizetendő\t\t{Decimal(net) * Decimal('1.27')} EUR",
        ]
    )
