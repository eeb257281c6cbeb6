"""Invented till receipts, as OCR gives them."""

from training.corpus import Sample
from training.invented import Invented
from training.page import Page
from training.sums import Sums

WIDTH = 330


def receipt(seed: int) -> Sample:
    shop = Invented(seed + 1_000_000)
    page, chance, choice = Page(9, 1.3, WIDTH), shop.chance, shop.random.choice
    name = shop.seller.upper() if chance(0.7) else shop.seller
    truth = {
        "vendor": name if chance(0.93) else None,
        "date": shop.issued.isoformat(),
        "document_type": "invoice",
        "buyer": None,
        "due_date": None,
    }
    # Above the name there may be a scribble, or a brand that is not the company's.
    above = [choice([shop.person().lower(), shop.code(), "Welcome", "COPY"])] * chance(0.3)
    above += [shop.fake.last_name()] * (
        chance(0.25) and name.upper().endswith(("LTD", "GMBH", "LLC", "INC."))
    )
    registered = [f"({shop.random.randrange(10**5, 10**7)}-{choice('AKTX')})"] * chance(0.4)
    head = [
        *above,
        *[name] * bool(truth["vendor"]),
        *registered,
        *shop.address(),
        *shop.contacts(name, 0.4),
        shop.vat_id(),
    ]
    y = page.block(WIDTH / 2, 30, head, align=0.5) + 10
    y = page.put(WIDTH / 2, y, choice(["RECEIPT", "TAX INVOICE", ""]), align=0.5)
    truth["invoice_number"] = shop.code() if chance(0.6) else None
    stamp = choice(
        ["{} 14:07", "Date: {}", "Date: {} 09:41:10", "{}", "18:22 {}", "T2 0041 {} 11:30"]
    ).format(shop.day(0))
    lines = [
        f"{choice(['Receipt No', 'Receipt #', 'Bill No', 'Invoice No', 'Doc No.', 'Inv#'])}: {truth['invoice_number']}"
    ] * bool(truth["invoice_number"])
    lines += [
        f"Cashier: {shop.fake.first_name()}",
        f"{choice(['Table', 'Terminal', 'Till', 'Member No'])}: {shop.code()}",
    ]
    is_early = chance(0.7)
    y = page.block(10, y, lines + [stamp] * is_early) + 8
    sums = Sums(shop, is_till=True)
    for label, *figures in [*sums.lines, *sums.ladder, *sums.grid]:
        page.put(10, y, label[:26])
        for at, figure in enumerate(reversed(figures)):
            page.put(WIDTH - 10 - 55 * at, y, figure, align=1)
        y += page.pitch
    offer = [f"{choice(['Offer valid until', 'Points expire', 'Return by'])} {shop.day(30)}"] * chance(0.2)
    page.block(
        10,
        y + 10,
        [
            *[stamp] * (not is_early),
            "THANK YOU",
            *offer,
            choice(["Please Come Again", "Goods Sold Are Not Returnable"]),
        ],
    )
    return Sample(f"till-{seed}", page.text(shop.random), truth | {"total": shop.truth["total"]}, shop.locale)
