//! A sheet and its rows, as replies.

use gavel_api::Open::Known;
use gavel_api::{
    Sheet, SheetAnswer, SheetChoice, SheetFormat, SheetProblem, SheetProblemField, SheetQuestion,
    SheetRow, SheetRun, SheetState, Time,
};
use gavel_decision::check::option_name;
use gavel_decision::{Json, round4};
use gavel_sheets as sheets;
use gavel_table::Choices;

pub(super) fn sheet(sheet: sheets::Sheet) -> Sheet {
    let (state, error) = match sheet.state {
        sheets::SheetState::New => (SheetState::New, None),
        sheets::SheetState::Running => (SheetState::Running, None),
        sheets::SheetState::Paused => (SheetState::Paused, None),
        sheets::SheetState::Done => (SheetState::Done, None),
        sheets::SheetState::Failed(error) => (SheetState::Failed, Some(error)),
    };
    Sheet {
        id: sheet.id,
        name: sheet.name,
        format: Known(format(sheet.format)),
        created_at: Time(sheet.created_at),
        expires_at: Time(sheet.expires_at),
        worksheets: sheet.worksheets,
        worksheet: sheet.worksheet,
        problem: sheet.problem.map(problem),
        columns: sheet.columns,
        rows: sheet.rows,
        suggested_column: sheet.suggested_column,
        pictures: sheet.pictures,
        left_out: sheet.left_out,
        preview: sheet.preview,
        state: Known(state),
        error,
        run: sheet.run.map(run),
        labelled: sheet.labelled,
    }
}

fn format(format: gavel_table::Format) -> SheetFormat {
    match format {
        gavel_table::Format::Csv => SheetFormat::Csv,
        gavel_table::Format::Tsv => SheetFormat::Tsv,
        gavel_table::Format::Xlsx => SheetFormat::Xlsx,
        gavel_table::Format::JsonLines => SheetFormat::Jsonl,
    }
}

pub(super) fn file_format(format: SheetFormat) -> gavel_table::Format {
    match format {
        SheetFormat::Csv => gavel_table::Format::Csv,
        SheetFormat::Tsv => gavel_table::Format::Tsv,
        SheetFormat::Xlsx => gavel_table::Format::Xlsx,
        SheetFormat::Jsonl => gavel_table::Format::JsonLines,
    }
}

fn problem(problem: sheets::ReadProblem) -> SheetProblem {
    let choice = |value: Json, label| SheetChoice { value, label };
    let named = |name: String| choice(name.as_str().into(), name);
    let (field, choices) = match problem.choices {
        Choices::Worksheet(names) => {
            let choices = names.into_iter().map(named);
            (SheetProblemField::Worksheet, choices.collect())
        }
        Choices::HeaderRow(rows) => {
            let choices = rows.into_iter().map(|row| match row {
                0 => choice(row.into(), "No header".into()),
                _ => choice(row.into(), format!("Row {row}")),
            });
            (SheetProblemField::HeaderRow, choices.collect())
        }
        Choices::Separator(separators) => {
            let choices = separators.iter().map(ToString::to_string).map(named);
            (SheetProblemField::Separator, choices.collect())
        }
    };
    SheetProblem {
        message: problem.message,
        field: Known(field),
        choices,
    }
}

fn run(run: sheets::SheetRun) -> SheetRun {
    let questions = run.questions.iter().map(|(id, question)| SheetQuestion {
        id: id.clone(),
        r#type: question.kind().to_string(),
        instructions: question.instructions.to_text().into_owned(),
        options: (0..question.option_count())
            .map(|option| option_name(question, option))
            .collect(),
    });
    SheetRun {
        model: run.model.to_string(),
        preset: run.preset,
        questions: questions.collect(),
        asked: run.asked,
        columns: run.columns,
        read_all: run.read_all,
        answered: run.answered,
        failed: run.failed,
        cut: run.cut,
        job: run.job,
        outdated: run.outdated,
    }
}

pub(super) fn row(row: sheets::SheetRow) -> SheetRow {
    let answers = row.answers.into_iter();
    SheetRow {
        index: row.index,
        cells: row.cells,
        error: row.error,
        cut: row.cut,
        answers: answers.map(|(id, it)| (id, answer(it))).collect(),
        labels: row.labels,
    }
}

fn answer(sheets::RowAnswer { answer, passage }: sheets::RowAnswer) -> SheetAnswer {
    SheetAnswer {
        option: answer.top(),
        confidence: round4(answer.confidence()),
        probabilities: answer.probabilities.into_iter().map(round4).collect(),
        passage,
    }
}
