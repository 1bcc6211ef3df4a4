use gavel_table::{Choices, Format, ReadOptions, Separator, TableError};

use crate::{csv, read, read_with, refusal};

const CLEAN: [[&str; 2]; 3] = [["id", "text"], ["007", "Late, again"], ["8", "Thanks"]];

fn header_row(row: usize) -> ReadOptions {
    ReadOptions {
        header_row: Some(row),
        ..ReadOptions::default()
    }
}

fn separator(separator: Separator) -> ReadOptions {
    ReadOptions {
        separator: Some(separator),
        ..ReadOptions::default()
    }
}

#[test]
fn files_as_people_save_them_read_as_the_clean_one() {
    for text in [
        "id,text\n007,\"Late, again\"\n8,Thanks\n",
        "id;text\r\n007;Late, again\r\n8;Thanks",
        "id\ttext\r007\tLate, again\r8\tThanks\r",
        "id|text\n007|Late, again\r\n8|Thanks\r",
        "\u{feff}sep=;\r\nid;text\r\n007;Late, again\r\n8;Thanks\r\n",
        "id,text\r\r\n007,\"Late, again\"\r\r\n8,Thanks\r\r\n",
        "\"id\", \"text\"\n\"007\", \"Late, again\"\n\"8\", \"Thanks\"\n",
        "Tickets, March\n\nid;text\n007;Late, again\n8;Thanks\n",
        "Tickets\nid,text\n007,\"Late, again\"\n8,Thanks\n",
        "Tickets;\n;\nid;text\n007;Late, again\n8;Thanks\n;\n;\n",
        "# Exported: Monday\n# Source: Paris, France\nid,text\n007,\"Late, again\"\n8,Thanks\n",
        "\n,id,text,\n,007,\"Late, again\",\n   \n,8,Thanks,\n\n",
        "```csv\nid,text\n007,\"Late, again\"\n8,Thanks\n```\n",
        " id ,text \n007,\"Late, again\"\n8,Thanks\n",
    ] {
        assert_eq!(csv(text).texts(), CLEAN, "{text:?}");
    }
}

#[test]
fn encodings_give_the_same_text() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        "\u{feff}id\ttext\n1\tGrüße 😀\n"
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(csv(bytes).texts()[1], ["1", "Grüße 😀"]);
    }
    let western = [
        "café",
        "naïve",
        "£5",
        "€5",
        "It’s “fine”",
        "Größe",
        "niño",
        "São Paulo",
        "Ærø",
        "20°C",
        "è",
    ];
    let others = [
        (
            encoding_rs::WINDOWS_1251,
            "Здравствуйте, мой заказ до сих пор не пришёл",
        ),
        (encoding_rs::SHIFT_JIS, "注文した商品がまだ届いていません。"),
    ];
    for (encoding, text) in western
        .map(|text| (encoding_rs::WINDOWS_1252, text))
        .into_iter()
        .chain(others)
    {
        assert_eq!(
            csv(encoding.encode(&format!("id;text\n1;{text}\n")).0).texts()[1][1],
            text
        );
    }
}

#[test]
fn an_accent_far_down_decides_the_encoding() {
    let mut bytes = format!(
        "id,text\n{}",
        format!("1,{}\n", "a".repeat(1000)).repeat(300)
    )
    .into_bytes();
    bytes.extend(b"2,caf\xe9\n");
    assert_eq!(csv(bytes).texts()[301], ["2", "café"]);
}

#[test]
fn what_is_not_text_is_named() {
    let refused = |bytes: &[u8]| refusal(Format::Csv, bytes);
    assert!(matches!(
        refused(b"PK\x03\x04...."),
        TableError::WorkbookAsText
    ));
    assert!(matches!(
        refused(b"\xD0\xCF\x11\xE0...."),
        TableError::OldWorkbook
    ));
    assert!(matches!(refused(b"i\0d\0\n\0"), TableError::NotText));
    assert!(matches!(
        refused(b"\xEF\xBB\xBFa,b\n1,\xe9\n"),
        TableError::MixedEncoding { row: 2 }
    ));
    assert!(matches!(refused(b""), TableError::Empty));
    assert!(matches!(refused(b"\n,,\n"), TableError::Empty));
    assert!(matches!(
        refused(b"id,text\n"),
        TableError::NoRows { header_row: 1 }
    ));
}

#[test]
fn a_stray_quote_never_swallows_rows() {
    for text in [
        "id,text\n\n1,\"Late\n2,Fine\n",
        "id,text\r\n\r\n1,\"Late\r\n2,\"Fine\"\r\n",
    ] {
        assert!(matches!(
            refusal(Format::Csv, text),
            TableError::UnclosedQuote { row: 3 }
        ));
    }
    let sheet = csv("id,text\n1,\"Great\" is not the word\n2,A 5\" screen\n");
    assert_eq!(
        sheet.texts()[1..],
        [["1", "\"Great\" is not the word"], ["2", "A 5\" screen"]]
    );
}

#[test]
fn commas_in_a_one_column_file_need_a_choice() {
    for text in [
        "text\nLate, again\nThanks, all\n",
        "text\nLate, again\nThanks\nFine\nGood\n",
    ] {
        let error = refusal(Format::Csv, text);
        assert!(
            matches!(error, TableError::OneColumn { row: 2, .. }),
            "{error}"
        );
        assert_eq!(
            error.choices(),
            Some(Choices::Separator(vec![Separator::None, Separator::Comma]))
        );
        let chosen = read_with(Format::Csv, text, &separator(Separator::None)).unwrap();
        assert_eq!(chosen.texts()[..2], [["text"], ["Late, again"]]);
        assert_eq!(read(Format::Tsv, text).unwrap().texts(), chosen.texts());
    }
    assert_eq!(
        csv("text\nLate; again\nThanks\n").texts()[1],
        ["Late; again"]
    );
}

#[test]
fn ragged_rows_keep_every_cell() {
    let sheet = csv("id,text,tag\n1,Late\n2,Fine,x,more\n3,Good,y\n");
    assert_eq!(sheet.columns, ["id", "text", "tag", "Column 4"]);
    assert_eq!(
        sheet.texts()[1..3],
        [["1", "Late", "", ""], ["2", "Fine", "x", "more"]]
    );
}

#[test]
fn a_text_that_lost_its_quotes_is_named() {
    let text = "id,text\n1,Fine\n2,Late, again\n3,Good\n";
    assert!(matches!(
        refusal(Format::Csv, text),
        TableError::SplitText { row: 3, .. }
    ));
    let chosen = read_with(Format::Csv, text, &separator(Separator::Comma)).unwrap();
    assert_eq!(chosen.texts()[2], ["2", "Late", " again"]);
}

#[test]
fn an_unclear_separator_or_header_is_a_choice() {
    let choices = |text| refusal(Format::Csv, text).choices().unwrap();
    assert_eq!(
        choices("a;b,c\nd;e,f\n"),
        Choices::Separator(vec![Separator::Semicolon, Separator::Comma])
    );
    assert_eq!(
        choices("Tickets\n\ntext\nLate\n"),
        Choices::HeaderRow(vec![1, 3, 4, 0])
    );
    assert_eq!(
        choices("Date,2024-01-31\n\nid,text\n1,Late\n"),
        Choices::HeaderRow(vec![1, 3, 4, 0])
    );

    let headless = "1,Late\n2,Fine\n";
    assert_eq!(choices(headless), Choices::HeaderRow(vec![1, 2, 0]));
    let sheet = read_with(Format::Csv, headless, &header_row(0)).unwrap();
    assert_eq!(
        sheet.texts(),
        [["Column 1", "Column 2"], ["1", "Late"], ["2", "Fine"]]
    );
    let error = read_with(Format::Csv, headless, &header_row(9)).unwrap_err();
    assert!(matches!(error, TableError::NoSuchHeader { row: 9, .. }));
}

#[test]
fn odd_headers_are_still_headers() {
    assert_eq!(csv("Tickets\n\nid,note\n1,\n2,\n").columns, ["id", "note"]);
    assert_eq!(csv(",text\n0,Late\n1,Fine\n").columns, ["Column 1", "text"]);
    assert_eq!(
        csv("name,2023,2024\nAnn,5,6\n").columns,
        ["name", "2023", "2024"]
    );
    assert_eq!(
        csv("# of items,text\n5,Late\n").columns,
        ["# of items", "text"]
    );
    assert_eq!(
        csv("Date,2024-01-31\n\nid,text,tag\n1,Late,x\n2,Fine,y\n").columns,
        ["id", "text", "tag"]
    );
}

const MESSAGES: [&str; 3] = [
    "I was charged twice for one order",
    "The app closes when I open the settings",
    "Please send the invoice again",
];

/// These lines, and then each message after its own start, in which `#` is its number.
fn above_messages(top: &str, start: &str) -> String {
    let row = |(at, text)| format!("{}{text}\n", start.replace('#', &format!("{at}")));
    format!("{top}\n") + &String::from_iter(MESSAGES.iter().enumerate().map(row))
}

#[test]
fn a_title_of_any_width_is_skipped_or_asked_about() {
    for (top, start, last_name) in [
        (
            "Weekly messages;printed 3 June;\nid;channel;said",
            "#;mail;",
            "said",
        ),
        (
            "Weekly messages;;2024-06-03\nid;channel;said",
            "#;mail;",
            "said",
        ),
        (
            "Weekly;June\nBy;Ann\nfrom;channel;Message",
            "Bo;mail;",
            "Message",
        ),
        ("Weekly messages\nmessage", "", "message"),
        (
            "Weekly messages,3 June\nPrinted on Monday\ntext",
            "",
            "text",
        ),
    ] {
        let sheet = csv(above_messages(top, start));
        assert_eq!(sheet.columns.last().unwrap(), last_name, "{top}");
        assert_eq!(sheet.rows.len(), MESSAGES.len(), "{top}");
    }
    for (top, start) in [
        ("Weekly messages;printed 3 June\nid;said", "#;"),
        ("Weekly messages;printed 3 June\nteam;said", "billing;"),
        ("Weekly;June\nfrom;channel;said", "Bo;mail;"),
        ("Weekly messages\nWhat they said", ""),
        // These two have no header at all.
        ("Where has my parcel gone", ""),
        ("billing;Where has my parcel gone", "billing;"),
    ] {
        let error = refusal(Format::Csv, above_messages(top, start));
        assert!(matches!(error, TableError::WhichHeader(_)), "{top}");
    }
}

#[test]
fn a_short_first_row_is_not_taken_for_the_header() {
    for (top, start) in [
        ("text\nThanks", ""),
        ("Ticket text\nThanks!", ""),
        ("kind;sentence\nfeedback;Thanks", "feedback;"),
        ("spam;text\nspam;Win now", "spam;"),
        (";text\n9;Thanks", "#;"),
    ] {
        let rows = csv(above_messages(top, start)).rows;
        assert_eq!(rows.len(), MESSAGES.len() + 1, "{top}");
    }
}

#[test]
fn every_line_of_a_text_file_is_a_text_unless_it_holds_a_table() {
    let format = Format::of_file("messages.txt").unwrap();
    for lines in [
        ["Refund please", "Thanks", "Late"],
        ["Hello, where is it?", "Thanks, all", "Late, again"],
        ["\"Great", "# 5; or\t6", "\"Fine\""],
    ] {
        let sheet = read(format, lines.join("\r\n\r\n")).unwrap();
        assert_eq!(sheet.texts()[1..], lines.map(|line| [line]));
    }
    for table in [
        "id\ttext\n007\tLate, again\n8\tThanks\n",
        "id,text\n007,\"Late, again\"\n8,Thanks\n",
    ] {
        assert_eq!(read(format, table).unwrap().texts(), CLEAN);
    }
    let named = read(format, "Message\nLate\n").unwrap();
    assert_eq!(named.texts(), [["Message"], ["Late"]]);
    let chosen = read_with(format, "said\nLate\n", &header_row(1)).unwrap();
    assert_eq!(chosen.texts(), [["said"], ["Late"]]);
}
