use gavel_table::{Format, TableError, find_column, suggest_text_column, unused_names};

use crate::csv;

#[test]
fn a_column_is_found_whatever_its_case_or_spacing() {
    let columns = ["Ticket Text", "id", "ID"].map(String::from);
    for typed in ["ticket text", " TICKET_TEXT ", "Ticket\u{a0}Text"] {
        assert_eq!(find_column(&columns, typed).unwrap(), 0);
    }
    assert_eq!(find_column(&columns, "ID").unwrap(), 2);
    assert!(matches!(
        find_column(&columns, "Id"),
        Err(TableError::WhichColumn { .. })
    ));
    assert_eq!(
        find_column(&columns, "body").unwrap_err().to_string(),
        "there is no column named body; the columns are Ticket Text, id, ID"
    );
}

#[test]
fn a_new_column_takes_no_name_in_use() {
    let columns = ["Urgent", "urgent_2", "Tone confidence"].map(String::from);
    let names = |stem| unused_names(&columns, stem, &["", "_confidence"]);
    assert_eq!(names("urgent"), ["urgent_3", "urgent_3_confidence"]);
    assert_eq!(names("team"), ["team", "team_confidence"]);
    assert_eq!(names("tone"), ["tone_2", "tone_2_confidence"]);
}

#[test]
fn the_prose_column_is_suggested() {
    let suggested = |text| {
        let sheet = csv(text);
        suggest_text_column(&sheet.columns, &sheet.rows, &[])
    };
    let link = "https://example.com/a/very/long/path/to/the/ticket";
    assert_eq!(
        suggested(format!(
            "link,said,team\n{link},It is late,support\n{link}s,All fine,support"
        )),
        Some(1)
    );
    assert_eq!(
        suggested("name,said\nAnn Lee,商品が届きません".into()),
        Some(1)
    );
    assert_eq!(suggested("a,b\n1,2".into()), None);
}

#[test]
fn the_format_comes_from_the_name() {
    assert_eq!(Format::of_file("a b.v2.CSV").unwrap(), Format::Csv);
    assert_eq!(Format::of_file("a.ndjson").unwrap(), Format::JsonLines);
    assert!(matches!(
        Format::of_file("a.xls"),
        Err(TableError::OldWorkbook)
    ));
    assert!(matches!(
        Format::of_file("csv"),
        Err(TableError::UnknownFormat)
    ));
}
