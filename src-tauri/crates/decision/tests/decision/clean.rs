use gavel_decision::{Json, clean};
use proptest::prelude::*;

use crate::{parse, seeded};

fn cleaned(text: &str) -> String {
    clean(&text.into()).as_str().unwrap().into()
}

#[test]
fn only_the_visible_text_of_html_is_read() {
    for (html, visible) in [
        (
            "<!DOCTYPE html><html><head><title>T</title><style>p>b{margin:0}</style></head>\n\
             <body><script>if (a<b) x('</p>')</script><!-- note --><p>I was\n  charged \
             <b>tw</b>ice.</p><p>Fish &amp; chips&nbsp;&#8364;5</p></body></html>",
            "I was charged twice.\nFish & chips €5",
        ),
        (
            "<div hidden>a<div>b</div>c</div><span style='DISPLAY: none !important'>d</span>\
             <p style=visibility:hidden>e<p>shown",
            "shown",
        ),
        (
            "<h1>Order</h1><ul><li>one<li><a href='https://example.com'>two</a></ul>\
             <table><tr><td>a<td>b<tr><td>c</table>",
            "Order\none\ntwo\na b\nc",
        ),
        ("one<br>two<BR/>three", "one\ntwo\nthree"),
        ("<pre>a\nb</pre><p>c<o:p></o:p></p>", "a\nb\nc"),
        (
            "<p>Ann <ann@example.com> has a Vec<String> and 1 < 2</p>",
            "Ann <ann@example.com> has a Vec<String> and 1 < 2",
        ),
        ("A <b>bold</b> reply\n> and a quote", "A bold reply"),
        (
            "<p>Said:</p><blockquote>So it is</blockquote>",
            "Said:\nSo it is",
        ),
    ] {
        assert_eq!(cleaned(html), visible, "{html}");
    }
}

#[test]
fn a_text_with_nothing_to_leave_out_stays_as_it_is() {
    for text in [
        "a < b and c > d",
        "if a<b and c>d  then\r\n\r\n\r\n stop ",
        "Name <a@example.com>, <https://example.com>",
        "Vec<String>, List<A> and Map<S, U> &amp; more",
        "What does the <div> tag do?",
        "<order><title>Lamp</title><id>7</id></order>",
        "We need:\n>= 3 seats\n>50% off",
        "Help.\nOn Monday my landlord wrote:\nPay up or leave.",
        "My trip:\nFrom: Paris\nDate: 3 May\nIt was late.",
        "From: ann@example.com\nSent: Monday\nSubject: Help\n\nMy order is late.",
    ] {
        assert_eq!(cleaned(text), text);
    }
}

#[test]
fn quoted_history_is_left_out() {
    for history in [
        "On Mon, 2 Mar 2026, a customer wrote:\n> This is outrageous.\n> I demand a refund!",
        "On Mon, Mar 2, 2026 at 9:15 AM Ann Lee <\nann@example.com> wrote:\n\n> Refund!",
        "On Mon, Mar 2, 2026 at 9:15 AM Ann Lee <ann@example.com\n> wrote:\n>\n>> Refund!",
        "> On 2 Mar 2026, at 09:15, Ann wrote:\n> \n> Refund!",
        "On 2 Mar 2026 09:15, Ann wrote:\nRefund!",
        "Am 02.03.2026 um 09:15 schrieb Ann Lee:\r\n> Geld zurück!",
        "Le 2 mars 2026 à 09:15, Ann a écrit\u{a0}:\n> Remboursez !",
        "El lun, 2 mar 2026 a las 9:15, Ann (<ann@example.com>)\nescribió:\n> ¡Reembolso!",
        "Ann 于2026年3月2日写道：\n> 退款",
        "2026-03-02 9:15 GMT+01:00 Ann <ann@example.com>:\n> Refund!",
        "-----Original Message-----\nFrom: Ann\n\nRefund!",
        "________________\n*From:* Ann\n*Sent:* Monday\n*To:* Us\n\nRefund!",
        "Von: Ann\nGesendet: Montag\nAn: Uns\nBetreff: AW: Geld\n\nGeld zurück!",
        "On 2 Mar, Ann wrote:\n> ---- Forwarded message ----\n> Refund!",
    ] {
        let mail = format!("Thanks, all sorted.\n\n{history}");
        assert_eq!(cleaned(&mail), "Thanks, all sorted.", "{history}");
    }
}

#[test]
fn each_mail_programs_quote_is_left_out() {
    for history in [
        "<div class='gmail_quote'><div class='gmail_attr'>On Mon, Ann wrote:<br></div>\
         <blockquote class='gmail_quote'>Refund!<div class='gmail_quote'><blockquote>Older\
         </blockquote>Old</div></blockquote></div>",
        "<div><blockquote type='cite'><div>On 2 Mar, Ann wrote:</div>Refund!</blockquote></div>",
        "<div class='moz-cite-prefix'>On 2/3/26 09:15, Ann wrote:<br></div>\
         <blockquote type='cite' cite='mid:1'><p>Refund!</p></blockquote>",
        "<hr><div id='divRplyFwdMsg'><b>Keneltä:</b> Ann</div><div>Refund!</div>",
        "<div style='border-top:solid'><p><b>From:</b> Ann<br><b>Sent:</b> Monday</p></div>\
         <p>Refund!</p>",
    ] {
        let mail = format!("<div>Thanks, all sorted.</div>{history}");
        assert_eq!(cleaned(&mail), "Thanks, all sorted.", "{history}");
    }
}

#[test]
fn replies_between_and_below_quotes_stay() {
    let plain = "On 2 Mar, Ann wrote:\n> Which size?\n\nLarge.\n\n> Which colour?\n\nRed.";
    assert_eq!(cleaned(plain), "Large.\n\nRed.");
    let html = "<div class=gmail_quote><div>On 2 Mar, Ann wrote:</div><blockquote>Which size?\
        </blockquote><div>Large.</div><blockquote>Which colour?</blockquote>Red.</div>";
    assert_eq!(cleaned(html), "Large.\nRed.");
}

#[test]
fn a_forwarded_message_stays() {
    for mail in [
        "See below.\n\n---------- Forwarded message ---------\nFrom: Ann <ann@example.com>\n\
         Date: Monday\nSubject: Money\n\nRefund!",
        "See below.\n\n> Begin forwarded message:\n> \n> From: Ann\n> \n> Refund!",
        "See below.\n\nFrom: Ann\nSent: Monday\nSubject: FW: Money\n\nRefund!",
        "<div>See below.</div><div class=gmail_quote><div>--- Forwarded message ---<br>From: Ann\
         </div><div>Refund!</div></div>",
        "See below.<div>Begin forwarded message:</div><blockquote type=cite>Refund!</blockquote>",
    ] {
        let read = cleaned(mail);
        assert!(
            read.starts_with("See below.") && read.ends_with("Refund!"),
            "{read}"
        );
    }
}

#[test]
fn a_step_that_would_leave_nothing_is_not_taken() {
    for (text, read) in [
        (
            "On 2 Mar, Ann wrote:\n> Refund!",
            "On 2 Mar, Ann wrote:\n> Refund!",
        ),
        (
            "<blockquote type=cite><p>Refund!</p></blockquote>",
            "Refund!",
        ),
        ("<p><img src=a.png></p>", "<p><img src=a.png></p>"),
    ] {
        assert_eq!(cleaned(text), read);
    }
}

#[test]
fn every_string_of_a_state_is_cleaned_and_nothing_else() {
    let state = parse(r#"{"<b>k</b>": ["<p>a</p>", 1.50, null], "body": {"text": "b\n> c"}}"#);
    let read = parse(r#"{"<b>k</b>": ["a", 1.50, null], "body": {"text": "b"}}"#);
    assert_eq!(clean(&state), read);
}

#[test]
fn deep_nesting_and_stray_end_tags_are_read() {
    let depth = 100_000;
    let (open, stray) = ("<div>".repeat(depth), "</span>".repeat(depth));
    assert_eq!(cleaned(&format!("{open}{stray}deep</div>")), "deep");
    assert_eq!(cleaned(&format!("new\n{}", "> old\n".repeat(depth))), "new");
}

fn piece() -> impl Strategy<Value = String> {
    let known = "<p>|</p>|<br>|<div hidden>|</div>|<style>|</style>|<!--|-->|<|>|\n|\r\n|\n> |&amp;|\
        &#0;|&nbsp;|<blockquote type=cite>|</blockquote>|<div class=gmail_quote>|<td>|<é>|<a é=\"|\
        <div id=divRplyFwdMsg>|On 2 Mar 2026 09:15, | wrote:|From: a@b|Sent: now|Subject: FW: |\
        -----Original Message-----|--- Forwarded message ---|____|：|İ| ";
    let known = Vec::from_iter(known.split('|').map(String::from));
    prop_oneof![4 => proptest::sample::select(known), 1 => ".{0,4}"]
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 4_000, ..seeded() })]

    #[test]
    fn no_text_is_emptied(pieces in proptest::collection::vec(piece(), 0..24)) {
        let text = pieces.concat();
        prop_assert_eq!(cleaned(&text).trim().is_empty(), text.trim().is_empty());
    }

    #[test]
    fn prose_is_never_changed(text in "[a-zA-Z0-9 .,?&\n]{0,200}") {
        prop_assert_eq!(clean(&text.as_str().into()), Json::from(text));
    }
}
