use gavel_decision::check::Label::{self, Empty, Option as Is, Unknown};
use gavel_decision::check::{LabelMatcher, join_names, option_name};
use gavel_decision::{Question, parse_questions};
use proptest::prelude::*;

use crate::{parse, seeded};

fn question(kind: &str, criteria: &str) -> Question {
    let json =
        format!(r#"{{"q": {{"type": "{kind}", "instructions": "?", "criteria": {criteria}}}}}"#);
    parse_questions(&parse(&json)).unwrap()["q"].clone()
}

fn column<const N: usize>(question: &Question, texts: [&str; N]) -> [Label; N] {
    let matcher = LabelMatcher::for_column(question, texts);
    texts.map(|text| matcher.option(text))
}

#[test]
fn case_and_spacing_do_not_matter() {
    let teams = question("choice", r#"{"card_payment": null, "Straße": null}"#);
    let typed = [
        " Card\u{a0} Payment\n",
        "CARDPAYMENT",
        "STRASSE",
        " \t",
        "card",
        "1",
    ];
    assert_eq!(
        column(&teams, typed),
        [Is(0), Is(0), Is(1), Empty, Unknown, Unknown]
    );
}

#[test]
fn options_that_look_alike_must_be_typed_exactly() {
    let alike = question("choice", r#"{"US": null, "us": null}"#);
    assert_eq!(column(&alike, ["US", " us", "Us"]), [Is(0), Is(1), Unknown]);
}

#[test]
fn yes_and_no_have_many_spellings() {
    let noul = question("noul", "null");
    assert_eq!(column(&noul, ["Yes", "y", "TRUE", "1", "1.0"]), [Is(1); 5]);
    assert_eq!(column(&noul, ["no ", "N", "False", "0", "0.0"]), [Is(0); 5]);
    assert_eq!(column(&noul, ["maybe", "2", "0.5", "-1"]), [Unknown; 4]);
    assert_eq!(
        [0, 1, 2].map(|at| option_name(&noul, at)),
        ["no", "yes", ""]
    );
    let choice = question("choice", r#"{"yes": null, "no": null}"#);
    assert_eq!(column(&choice, ["true", "0"]), [Is(0), Is(1)]);
}

#[test]
fn a_level_goes_by_number_only_where_the_count_is_clear() {
    let mood = question("score", r#"["calm", "a bit cross", "furious"]"#);
    assert_eq!(
        column(&mood, ["A bit_cross", "0", "2"]),
        [Is(1), Is(0), Is(2)]
    );
    assert_eq!(column(&mood, ["1", "3.0", "4"]), [Is(0), Is(2), Unknown]);
    assert_eq!(column(&mood, ["1", "2"]), [Unknown; 2]);
    assert_eq!(column(&mood, ["0", "3"]), [Unknown; 2]);
    let stars = question("score", r#"["1 star", "2 stars", "3 stars"]"#);
    assert_eq!(column(&stars, ["0", "2"]), [Unknown, Is(1)]);
    let days = question("score", r#"["2", "7", "30 or more"]"#);
    assert_eq!(column(&days, ["0", "2", "1"]), [Unknown, Is(0), Unknown]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_options_name_finds_that_option(names in proptest::collection::btree_set("[abAB01é][ab _]{0,2}[ab0]", 2..6)) {
        let score = question("score", &serde_json::to_string(&names).unwrap());
        let matcher = LabelMatcher::for_column::<&str>(&score, []);
        for option in 0..names.len() {
            let name = option_name(&score, option);
            prop_assert_eq!(matcher.option(&format!(" {name}\t")), Is(option));
            let shouted = matcher.option(&name.to_uppercase().replace(' ', "\u{a0}\u{200b}"));
            let is_another = names.contains(&name.to_uppercase());
            prop_assert!(is_another || [Is(option), Unknown].contains(&shouted));
        }
    }
}

#[test]
fn a_multis_cell_lists_its_options() {
    let topics = question("multi", r#"["price", "Late, lost", "log_in"]"#);
    let matcher = LabelMatcher::for_column::<&str>(&topics, []);
    for (cell, options) in [
        ("PRICE", Some(vec![0])),
        ("late, LOST", Some(vec![1])),
        ("log in, price", Some(vec![0, 2])),
        ("Late, lost; price;", Some(vec![0, 1])),
        ("price|log_in\r\nprice", Some(vec![0, 2])),
        (r#"["log_in", "Late, lost"]"#, Some(vec![1, 2])),
        (" None", Some(vec![])),
        ("[]", Some(vec![])),
        ("price; colour", None),
        (";", None),
        ("", None),
    ] {
        assert_eq!(matcher.options(cell), options, "{cell}");
    }
    let choice = question("choice", r#"["a", "b"]"#);
    let matcher = LabelMatcher::for_column::<&str>(&choice, []);
    assert_eq!(["a; b", "none"].map(|it| matcher.options(it)), [None, None]);
}

#[test]
fn joined_names_read_back_even_if_an_option_is_called_none() {
    let names = ["None", "a, b", "c"].map(String::from);
    let topics = question("multi", r#"["None", "a, b", "c"]"#);
    let matcher = LabelMatcher::for_column::<&str>(&topics, []);
    for options in [vec![], vec![0], vec![1], vec![0, 1, 2]] {
        assert_eq!(
            matcher.options(&join_names(&names, &options)),
            Some(options)
        );
    }
}
