"""The words of payment terms, as patterns for folded text."""

from postroom.patterns import lazy_pattern


def any_of(*languages: str) -> str:
    """A pattern for whole words and phrases, which are split by commas. `*` stands for any letters."""
    phrases = sorted((each.strip() for each in ",".join(languages).split(",")), key=len, reverse=True)
    joined = "|".join(each.replace("*", "[a-z]*").replace(" ", r"[ .'-]{0,2}") for each in phrases)
    return rf"(?<![a-z])(?:{joined})(?![a-z])"


# Put before a choice of many phrases, it spares the search the places at which none can begin.
WORD_START = r"(?<![a-z])(?=\w)"
COUNTS = {
    word: count
    for count, words in {
        1: "one einer een une una",
        2: "two zwei twee deux due dos",
        3: "three drei drie trois tre tres",
        4: "four vier quatre quattro cuatro",
        7: "seven sieben zeven sept sette siete",
        8: "eight acht huit otto ocho",
        10: "ten zehn tien dix dieci diez",
        14: "fourteen vierzehn veertien quatorze quattordici catorce",
        15: "fifteen funfzehn vijftien quinze quindici quince",
        30: "thirty dreissig dreißig dertig trente trenta treinta",
        60: "sixty sechzig zestig soixante sessanta sesenta",
    }.items()
    for word in words.split()
}
DAYS = any_of(
    "days, day, calendar days, tage, tagen, tg, kalendertage*, dagen, dgn, kalenderdagen, jours calendaires",
    "jours, jrs, j, giorni, gg, dias naturales, dias, dni, dnu, dagar, dage, dager, pv, paivaa, vrk",
)
WEEKS = any_of("weeks, week, wochen, woche, weken, semaines, semaine, settimane, semanas")
WORKING_DAYS = any_of(
    "business days, working days, banking days, werktage*, *arbeitstage*, werkdagen, jours ouvr*",
    "giorni lavorativi, gg lavorativi, dias habiles, dias laborables, dias uteis",
)
AT_ONCE = any_of(
    "immediately, immediate, due on receipt, due upon receipt, payable on receipt, payable upon receipt, sofort",
    "per direct, per omgaande, onmiddellijk, immediat, immediatement, a reception, des reception, vista fattura",
    "immediato, inmediato, sofort nach erhalt der rechnung, sofort nach rechnungserhalt",
)
# What may stand right before a number of days to pay in.
WITHIN = any_of(
    "within, in, at, no later than, not later than, innerhalb, innerhalb von, innert, binnen, spatestens, sous, a",
    "dans les, entro, en, dentro de, los, plazo de, prazo de, delai de, w ciagu, do, inom, inden, innen",
    "next, nachsten, is, are, of, to, strictly, betragt, ist, von, bedraagt, van, est de, es de, e di",
)
UNTIL = any_of(
    "by, until, before, bis, bis zum, bis spatestens, voor, uiterlijk, tot, avant, avant le, jusqu au",
    "au plus tard le, entro il, antes del, hasta el",
)
PAYING = any_of(
    "pay, payable, payment*, be paid, if paid, due, terms, settle*, remit*, transfer",
    "zahlbar, zahlung*, zahlen, bezahlen, zahlziel, fallig*, uberweis*, begleich*, konditionen",
    "betaal*, betal*, voldoen, voldaan, overmaken, over te maken, bijgeschreven, vervaltermijn",
    "paiement*, payer, reglement, regler, echeance, virement",
    "pagament*, pagabile, pagare, saldare, bonifico, bonifico bancario, rimessa, rimessa diretta, riba, scadenza",
    "pago, pagar, pagader*, abonar, vencimiento, transferencia, transferencia bancaria, vencimento",
    "płatnosc*, splatnost*, maksuehto",
)
IN_FULL = any_of(
    "net, nett, nets, netto, neto, in full, without deduction*, without discount, no discount*",
    "ohne abzug, ohne abzuge, ohne jeden abzug, ohne skonto*, kein skonto*, abzugsfrei, zonder korting",
    "sans escompte, pas d escompte, aucun escompte, senza sconto, sin descuento",
)
DISCOUNT = any_of(
    "discount*, *skonto*, nachlass, *rabatt, *korting, kredietbeperking, escompte, sconto, descuento, dto",
    "pronto pago, desconto, deduct, less, abzgl, abzuglich",
)
# A discount that is for paying early, whatever else is said.
CASH_DISCOUNT = any_of("*skonto*, escompte, kredietbeperking, cash discount, sconto cassa")
# With one of these, a discount is not on the whole of what is due.
OTHER_BASE = any_of(
    "net amount, net value, net total, net price, goods, materials, labour, subtotal, excl*, ex vat, before tax",
    "freight, shipping, nettobetrag, nettowert, *warenwert, material*, skontofahig*, skontierfahig*, fracht*, ht",
    "hors, nettobedrag, imponibile, base",
)
MONTH_END = any_of(
    "eom, end of month, end of the month, month end, monatsende, ende des monats, einde maand",
    "einde van de maand, fin de mois, fin du mois, fdm, fine mese, f m, d f f m, fin de mes",
)
FROM = any_of(
    "from, after, of, following, upon, on, nach, ab, seit, na, vanaf, apres, a compter, a partir, suivant, des, de",
    "dal, dalla, dall, da, dopo, desde, tras, despues, siguientes, date, data, fecha, od, efter, fra, fran",
)
BEFORE = any_of("before, prior, post, monthly, vor, voor aanvang, avant, prima, antes")
# The invoice's date, as what days are counted from.
ISSUE = any_of(
    "invoice date, invoice, date of invoice, date of the invoice, date of this invoice, date of issue, issue date",
    "issue, invoicing, billing date, rechnungsdatum, rechnungsstellung, rechnungslegung, belegdatum, dato",
    "ausstellung*, factuurdatum, dagtekening, date de facture, date de la facture, date facture",
    "date de facturation, date d emission, facturation, data fattura, data della fattura, data di emissione",
    "data documento, d f, emissione, fecha factura, fecha de factura, fecha de la factura, fecha de emision",
    "f f, emision, fakturadatum, fakturadato, daty wystawienia",
)
ARTICLE = any_of("the, this, dem, der, het, de, la, a, su")
# Other events from which days are counted, and sums that are paid in parts.
OTHER_START = any_of(
    "receipt, receiving, of delivery, after delivery, from delivery, on delivery, upon delivery, completion",
    "acceptance, approval, statement, prox*, rog, *erhalt, *eingang, zugang, nach lieferung, ab lieferung, *abnahme",
    "ontvangst, na levering, oplevering, reception, apres livraison, a la livraison, ricevimento, ricezione",
    "dalla consegna, alla consegna, recepcion, la entrega",
    "deposit, advance, instal?lments?, remainder, retention, anzahlung, vorkasse, raten, rate von, *einbehalt",
    "aanbetaling, termijnen, acompte, retenue, acconto, anticipo, plazos",
)
# Days that are for something else than paying this invoice.
OTHER_SUBJECT = any_of(
    "return*, refund*, complain*, claim*, disput*, quer*, warrant*, guarantee*, valid*, deliver*, ship*, cancel*",
    "interest, late, overdue, past due, penalt*, fee, fees, reminder*, notif*, notice, trial, renew*, previous",
    "will be, we will, to you, not(?! later), unpaid, unless, report*, contact, debited, processed",
    r"next(?! \d), nachste*(?! \d), berucksichtig*, volgende, prochain*, prossim*",
    "reklam*, ruck*, *erstatt*, widerruf*, widerspr*, einw*, beanstand*, mangel*, garantie*, gultig*, liefer*",
    "*verzug*, *zins*, mahn*, kundig*, nicht, gutgeschrieben",
    "retour*, klacht*, reclam*, bezwa*, geldig*, lever*, *rente, niet, terug*",
    "rembours*, livr*, retard, interet*, valable, defaut, contest*, indemnite",
    "reso, resi, rimbors*, consegna, ritard*, interessi, mora, garanzia, non",
    "devoluc*, reembols*, entrega, demora, interes*, garantia, recargo",
)
CONDITION = any_of(
    "if, when, for (?:cash|early|prompt|immediate), bei, wenn, falls, sofern, bij, indien, si(?! prega), pour paiement",
    "en cas, se, per pagamento, por pago",
)
TAX = any_of("vat, tax, gst, mwst, ust, *steuer, btw, tva, iva")
OTHERWISE = any_of(
    "or, else, otherwise, oder, sonst, ansonsten, danach, anders, ou, sinon, o, oppure, altrimenti"
)
# Terse terms have no other words than these.
_OF_TERMS = (MONTH_END, ISSUE, IN_FULL, DISCOUNT, PAYING, UNTIL, WITHIN, FROM, ARTICLE, OTHERWISE)
KNOWN = lazy_pattern("|".join((*_OF_TERMS, any_of("with, mit, rein, met, te, avec, con"))))
