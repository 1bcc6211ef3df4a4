//! Columns added to the user's own workbook.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xlsx};
use gavel_table::{Cell, Dialect, Format, Original, ReadOptions, Table, TableError};
use rust_xlsxwriter::{Format as Style, Note, Sparkline, TableColumn, Workbook};
use zip::ZipArchive;

use crate::saved;
use crate::workbook::{replaced, values, workbook};

const WORKSHEET: &str = "xl/worksheets/sheet1.xml";

/// Gives each row a `topic` from these, and its place as a `rank`.
fn answered(bytes: &[u8], topics: &[&str]) -> Vec<u8> {
    let file = saved(bytes);
    let table = Table::open(file.path(), Format::Xlsx, &ReadOptions::default()).unwrap();
    assert_eq!(table.row_count(), topics.len());
    let stored = serde_json::to_string(table.dialect()).unwrap();
    let dialect: Dialect = serde_json::from_str(&stored).unwrap();
    let (names, mut out) = (["topic", "rank"].map(String::from), Cursor::new(Vec::new()));
    let original = Original::of(file.path(), &dialect).unwrap();
    let added = original.add_columns::<TableError>(&names, &mut out, |add_row| {
        let mut rows = (0..).zip(topics);
        rows.try_for_each(|(at, &topic)| add_row(&[topic.into(), Cell::number(f64::from(at))]))
    });
    added.unwrap();
    out.into_inner()
}

fn parts(bytes: &[u8]) -> BTreeMap<String, String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let part = |index| {
        let (mut part, mut text) = (archive.by_index(index).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        (part.name().unwrap().to_string(), text)
    };
    (0..ZipArchive::new(Cursor::new(bytes)).unwrap().len())
        .map(part)
        .collect()
}

#[track_caller]
fn assert_holds(part: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(part.contains(piece), "{piece} is not in {part}");
    }
}

#[test]
fn the_workbook_comes_back_whole() {
    let mut workbook = Workbook::new();
    let (sheet, bold) = (workbook.add_worksheet(), Style::new().set_bold());
    sheet.merge_range(0, 0, 0, 6, "June", &bold).unwrap();
    sheet
        .write_row_with_format(1, 0, ["link", "text", "length"], &bold)
        .unwrap();
    for row in [2, 3, 5] {
        sheet.write_url(row, 0, "https://example.com/").unwrap();
        sheet.write(row, 1, "Late").unwrap();
        sheet.write_formula(row, 2, "=LEN(B3)").unwrap();
    }
    sheet.write_blank(2, 3, &bold).unwrap();
    sheet.write_blank(2, 8, &bold).unwrap();
    sheet.insert_note(2, 1, &Note::new("Called back")).unwrap();
    let sparkline = Sparkline::new().set_range(("Sheet1", 2, 2, 5, 2));
    sheet.add_sparkline(0, 9, &sparkline).unwrap();
    sheet.set_row_hidden(3).unwrap();
    sheet.set_column_range_hidden(2, 7).unwrap();
    sheet.autofilter(1, 0, 5, 2).unwrap();
    workbook.add_worksheet().write(0, 0, "Notes").unwrap();
    let before = workbook.save_to_buffer().unwrap();

    let awkward = " <a> & \"b\"\r\n\u{1b}_x000D_ ";
    let after = answered(&before, &["=1+1", "", awkward]);
    let rows = values(&after);
    let added = |row: usize| rows[row][3..5].to_vec();
    let text = |text: &str| Data::String(text.into());
    assert_eq!(added(1), [text("topic"), text("rank")]);
    assert_eq!(added(2), [text("=1+1"), Data::Float(0.0)]);
    assert_eq!(added(3), [Data::Empty, Data::Float(1.0)]);
    assert_eq!(added(4), [Data::Empty, Data::Empty]);
    assert_eq!(added(5), [text(awkward), Data::Float(2.0)]);
    for (old, new) in values(&before).iter().zip(&rows) {
        assert_eq!(old[..3], new[..3]);
    }

    let (before, after) = (parts(&before), parts(&after));
    assert!(before.keys().eq(after.keys()));
    for (name, part) in &before {
        let is_edited = [
            "sheet1.xml",
            "workbook.xml",
            "workbook.xml.rels",
            "Types].xml",
        ];
        assert!(is_edited.iter().any(|it| name.ends_with(it)) || *part == after[name]);
    }
    assert_eq!(after[WORKSHEET].matches("<f>LEN(B3)</f>").count(), 3);
    assert_eq!(after[WORKSHEET].matches("<f>").count(), 3);
    assert_eq!(after[WORKSHEET].matches(r#"r="D3""#).count(), 1);
    assert_holds(
        &after[WORKSHEET],
        &[
            r#"hidden="1"><c r="A4""#,
            r#"hidden="1" customWidth="1" min="3" max="3"/><col width="20" customWidth="1" min="4" max="5"/>"#,
            r#"hidden="1" customWidth="1" min="6" max="8"/>"#,
            r#"<c r="C2" s="2""#,
            r#"<c r="D2" s="2""#,
            r#"<mergeCell ref="A1:G1">"#,
            r#"<hyperlink ref="A6""#,
            r#"<autoFilter ref="A2:E6">"#,
            "<legacyDrawing ",
            "<xm:sqref>J1</xm:sqref>",
        ],
    );
    assert_holds(&after["xl/workbook.xml"], &["Sheet1!$A$2:$E$6"]);
}

#[test]
fn an_excel_table_takes_the_new_columns_in() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet();
    let sheet = workbook.add_worksheet();
    let columns = ["id", "text"].map(|name| TableColumn::new().set_header(name));
    let table = rust_xlsxwriter::Table::new().set_columns(&columns);
    sheet.add_table(0, 1, 1, 2, &table).unwrap();
    sheet.write_row(1, 1, ["7", "Late"]).unwrap();
    let after = answered(&workbook.save_to_buffer().unwrap(), &["late"]);
    let mut read = Xlsx::new(Cursor::new(&after)).unwrap();
    read.load_tables().unwrap();
    let table = read.table_by_name("Table1").unwrap();
    assert_eq!(table.columns(), ["id", "text", "topic", "rank"]);
    assert_eq!(table.data()[(0, 2)], "late");
    let pieces = [r#"<autoFilter ref="B1:E2">"#, r#"<tableColumns count="4">"#];
    assert_holds(&parts(&after)["xl/tables/table1.xml"], &pieces);
}

#[test]
fn cells_need_not_say_where_they_are_and_macros_are_left_out() {
    let mut bytes = workbook(&[("R&D", &[&["id", "text"], &["7", "Late"]])]);
    for place in ["1", "2", "A1", "B1", "A2", "B2"] {
        bytes = replaced(&bytes, &format!(r#" r="{place}""#), "");
    }
    let plain = "openxmlformats-officedocument.spreadsheetml.sheet.main";
    let bytes = replaced(&bytes, plain, "ms-excel.sheet.macroEnabled.main");
    let macros = r#"<Override PartName="/xl/vbaProject.bin" ContentType="x"/></Types>"#;
    let after = answered(&replaced(&bytes, "</Types>", macros), &["late"]);
    assert_eq!(values(&after)[1][..3], ["7", "Late", "late"]);
    let types = &parts(&after)["[Content_Types].xml"];
    assert!(types.contains(plain) && !types.contains("vba"));
}

#[test]
fn a_sheet_that_was_stored_without_its_place_has_no_original() {
    let dialect = serde_json::from_str(r#"{"format":"xlsx","worksheet":"Data"}"#).unwrap();
    assert!(Original::of("source".as_ref(), &dialect).is_none());
}
