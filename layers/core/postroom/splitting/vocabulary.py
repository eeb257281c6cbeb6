"""What documents call themselves, and the other words that tell one from the next. All match `fold`ed text."""

import re
import unicodedata

from postroom.patterns import lazy_pattern


def _any(words: str) -> str:
    """A regex for any of the comma-separated words. A space may be missing or a hyphen, as in print and OCR."""
    spelled = (word.strip().replace(" ", "[ -]?") for word in words.split(","))
    return "(?:" + "|".join(sorted(spelled, key=len, reverse=True)) + ")"


TITLES = {
    "invoice": _any(
        r"""invoice, bill, fee note, debit note, [a-z]*(?<!be)(?<!um)rechnung, facture, note d'honoraires,
        [a-z]*factuur, factura, fattura, fatura, faktura, faktura vat, danovy doklad, lasku, szamla,
        請求書, 御請求書, 納品書兼御?請求書, 发票"""
    ),
    "credit_note": _any(
        """credit note, credit memo, credit invoice, gutschrift, stornorechnung, rechnungskorrektur,
        korrekturrechnung, avoir, facture d'avoir, note de credit, credit nota, credit factuur, nota de credito,
        factura rectificativa, nota di credito, faktura korygujaca, dobropis, kredit faktura, kredit nota,
        hyvityslasku"""
    ),
    "receipt": _any(
        """receipt, cash bill, cash sales?, quittung, kassenbon, kassenbeleg, kassenzettel, zahlungsbeleg,
        bewirtungsbeleg, recu, ticket de caisse, kassabon, kwitantie, recibo, ricevuta, scontrino, paragon,
        uctenka, kvitto, kvittering, kuitti, 領収書, レシート, 收据"""
    ),
    "reminder": _any(
        """reminder, reminder notice, reminder letter, overdue notice, past due notice, final notice, final demand,
        dunning letter, dunning notice, late payment notice, mahnung, zahlungserinnerung, mahnschreiben, rappel,
        rappel de paiement, relance, lettre de relance, mise en demeure, herinnering, betalingsherinnering,
        aanmaning, recordatorio de pago, sollecito, sollecito di pagamento, lembrete de pagamento,
        wezwanie do zaplaty, upominka, paminnelse, betalningspaminnelse, rykker, purring, maksumuistutus, 督促状"""
    ),
    "quote": _any(
        """quote, quotation, estimate, pro forma, pro forma invoice, pro forma rechnung, pro forma factuur,
        fac?t?tur[ae] pro forma, angebot, kostenvoranschlag, devis, offerte, prijsopgave, presupuesto, cotizacion,
        preventivo, orcamento, oferta, cenova nabidka, offert, tilbud, tarjous, 見積書, 御見積書, 报价单"""
    ),
    "order": _any(
        """order, purchase order, order confirmation, order acknowledge?ment, order form, bestellung, auftrag,
        auftragsbestatigung, bestellbestatigung, bon de commande, confirmation de commande, inkooporder, bestelbon,
        orderbevestiging, opdrachtbevestiging, pedido, orden de compra, ordine, ordine di acquisto,
        conferma d'ordine, zamowienie, objednavka, orderbekraftelse, tilausvahvistus, 注文書, 発注書"""
    ),
    "delivery_note": _any(
        """delivery note, delivery slip, delivery docket, delivery order, packing slip, packing list,
        d[ei]spatch note, lieferschein, packzettel, bon de livraison, pakbon, leveringsbon, afleverbon, albaran,
        documento di trasporto, guia de remessa, dodaci list, foljesedel, lahetyslista, 納品書"""
    ),
    "statement": _any(
        """statement, statement of accounts?, kontoauszug, saldenbestatigung, offene posten, offene posten liste,
        releve de compte, extrait de compte, rekeningoverzicht, rekeningafschrift, extracto de cuenta,
        estado de cuenta, estratto conto, kontoutdrag, tiliote"""
    ),
}
NUMBER_WORD = _any("number, nummer, numero, num, no, nr, n°, n o, n, #, id, cislo, c, numer, nro, 番号")
DATE_WORD = _any("date, datum, dated, vom, du, del, van, of")
# What travels behind an invoice, and is no document of its own.
ENCLOSURE = lazy_pattern(
    r"(?:\S+ ){0,3}?"
    + _any(
        """terms (?:and|&) conditions, terms of (?:sale|business|service|trade), conditions of (?:sale|business),
        general terms, agb, geschaftsbedingungen, [a-z]+- und [a-z]+bedingungen, verkaufsbedingungen,
        widerrufsbelehrung, datenschutz(?:hinweise?|erklarung), privacy (?:notice|policy), conditions generales, cgv,
        algemene [a-z]*voorwaarden, condiciones generales, condizioni generali, time sheets?, time report, time log,
        stundenzettel, stundennachweis, leistungsnachweis, tatigkeitsnachweis, arbeitsnachweis, zeitnachweis,
        einzelverbindungsnachweis, feuille de temps, releve d'heures, urenstaat, urenspecificatie, annexe?, appendix,
        anlage, anhang, bijlage, anexo, allegato, payment slip, remittance slip, payment advice, zahlteil,
        empfangsschein, zeiterfassung, arbeitsrapport, regiebericht,
        stundenaufstellung, releve des heures, rapport d'activite, compte rendu d'activite, urenregistratie,
        werkbon, parte de horas, hoja de horas, foglio ore, rapportino, termini e condizioni,
        terminos y condiciones, termos e condicoes, condicoes gerais, allmanna villkor, obchodni podminky"""
    )
    + r"\b.{0,45}"
)
# The heading of a slip or a page that says how an invoice is to be paid, or how it was.
PAYMENT = lazy_pattern(
    r"\W*(?:\S+ ){0,2}?"
    + _any(
        """payment (?:slip|advice|part|stub|coupon|details|information|instructions|options|methods?|history),
        remittance, remittance (?:slip|advice|stub|details|information), how to pay, ways to pay, bank giro credit,
        zahlteil, empfangsschein, einzahlungsschein, zahlschein, zahlungsanweisung, uberweisung, uberweisungstrager,
        uberweisungsauftrag, zahlungs(?:informationen|details|hinweise?), section paiement, recepisse,
        bulletin de versement, (?:talon|coupon|modalites|informations|details) de (?:paiement|reglement), tip sepa,
        sezione pagamento, bollettino, (?:modalita|dettagli|avviso) di pagamento, acceptgiro, betaalstrook,
        betaalinstructies?, betaalgegevens, betalingsgegevens, (?:datos|instrucciones|carta|talon) de pago,
        dados (?:de|para) pagamento, inbetalningskort, indbetalingskort, tilisiirto, polecenie przelewu, 払込取扱票"""
    )
    + r"\b.{0,30}"
)
# The head of a table's column of goods.
GOODS = lazy_pattern(
    r"(?:^|\t)"
    + _any(
        """description, items?, product, qty, quantity, bezeichnung, beschreibung, leistung, artikel, menge,
        designation, quantite, omschrijving, aantal, descripcion, concepto, cantidad, descrizione, quantita"""
    )
    + r"\b",
    re.MULTILINE,
)
# What tells an invoice's copies apart, with whom each is for.
COPY_MARK = lazy_pattern(
    r"\b(?:\d\. ?)?"
    + _any(
        """(?:[a-z']+ )?copy, original[ae]?, origineel, oryginal, duplicate, triplicate, duplicata, duplicaat,
        duplicad[oa], triplicado, duplicato, duplikat, [a-z]*kopie, kopi[ao]?, (?:copi[ae]|exemplaire)(?: [a-z]+)?,
        [a-z]*exemplar, zweitschrift, abschrift, durchschlag, doppel, [a-z]*ausfertigung, afschrift, segunda via,
        reprint, 控え?"""
    )
    + r"\b(?: (?:for|fur|pour|para|per|voor)(?: [a-z]+){1,3}| \d(?: ?(?:/|of|von) ?\d)?(?![\d.,]))?"
)
SEPARATOR = lazy_pattern(
    _any(
        """separator, separation sheet, patch t, patch code, patch [1-6], trennblatt, trennseite, dokumententrenn,
        separateur, page de separation, scheidingsblad, scheidingsvel, separador, separatore"""
    )
)
PAGE_WORD = _any("page, pg, seite, blatt, pagina, pag, blad, bladzijde, strona, strana, sida, side, sivu")
OF_WORD = _any("of, von, sur, de, van, di, z, ze, av, af")
CARRIED = lazy_pattern(
    rf"""\b{
        _any(
            '''continued, continuation, brought forward, carried forward, ubertrag, fortsetzung, a reporter,
            vervolg, suma y sigue, riporto'''
        )
    }\b"""
)
TOTAL = lazy_pattern(
    r"(?<!sub)(?<!sub )(?<!sub-)(?<!sous-)(?<!zwischen)(?<!page )(?<!seiten)"
    + _any(
        """total, totaal, amount due, balance due, to pay, amount paid, gesamt, summe, endbetrag, rechnungsbetrag,
        zahlbetrag, brutto, zu zahlen, a payer, te betalen, a pagar, razem, celkem, att betala, yhteensa, 合計"""
    )
)
ADDRESSEE = lazy_pattern(
    rf"""\b{
        _any(
            '''bill to, billed to, invoice to, invoiced to, sold to, issued to, billing address, rechnung an,
            rechnungsadresse, rechnungsempfanger, sehr geehrte[r]?, dear, facture a, adresse de facturation,
            factuuradres, facturar a'''
        )
    }\b"""
)
TILL = lazy_pattern(
    rf"""\b{
        _any(
            '''cash, change, cashier, tendered, rounding, come again, gegeben, ruckgeld, kassierer, kasse, bon nr,
            especes, rendu, caisse, contant, wisselgeld, efectivo, cambio, contanti, resto'''
        )
    }\b"""
)
# A reminder need not call itself one.
OVERDUE = lazy_pattern(
    _any(
        """not (?:yet )?received (?:your |the )?payment, remains? (?:unpaid|outstanding), is (?:now|still) overdue,
        is (?:now|still) past due, keinen zahlungseingang, noch nicht beglichen, aufmerksamkeit entgangen,
        reste impayee, demeure impayee, pas (?:encore )?recu (?:votre|le) (?:reglement|paiement),
        nog geen betaling, nog niet (?:voldaan|betaald)"""
    )
)
_WHOLE = r"\d(?:[.,']?\d| \d{3}(?!\d)){0,14}"
AMOUNT = lazy_pattern(
    rf"(?<![\d.,/])(?<!\w-){_WHOLE}[.,]\d\d(?![\d%]|[.,/-]\d)"
    rf"|[$€£¥] ?{_WHOLE}|{_WHOLE} ?(?:[€円]|kc\b)"
)
DATE = lazy_pattern(
    r"(?<!\d)(?:\d{1,2} ?[./-] ?\d{1,2} ?[./-] ?(?:20)?\d\d|20\d\d[./年-]\d{1,2}[./月-]\d{1,2}"
    r"|\d{1,2}(?:\.|st|nd|rd|th)?[ -](?:de )?[a-z]{3,10}\.?,?[ -](?:de )?20\d\d"
    r"|\b[a-z]{3,9}\.? \d{1,2}(?:st|nd|rd|th)? ?, ?20\d\d)(?!\d)"
)

_SPACED_OUT = lazy_pattern(r"\b(?:[a-z] ){3,}[a-z]\b")
_SPACES = lazy_pattern("  +")
_NO_LETTERS = lazy_pattern(r"[\W\d]+")
_ACCENTS = lazy_pattern("[\u0300-\u036f]")


def letters_of(text: str) -> str:
    return _NO_LETTERS.sub("", text)


def fold(text: str) -> str:
    """The text in lower case and without accents, with a word that is s p a c e d o u t closed up."""
    plain = text.casefold()
    if not plain.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", plain.replace("’", "'")))
        plain = unicodedata.normalize("NFC", plain)
    if " " not in plain:
        return plain
    return _SPACED_OUT.sub(lambda match: match[0].replace(" ", ""), _SPACES.sub(" ", plain)).strip(" ")
