//! Which rows are most worth a person's label.

use std::hash::{DefaultHasher, Hash, Hasher};

use gavel_api::{ReviewRow, ReviewRows};
use gavel_service::ServiceError;

use crate::browse::MAX_PAGE_ROWS;
use crate::sheets::Sheets;

/// One row in this many is picked at random.
const RANDOM_ONE_IN: u64 = 3;

impl Sheets {
    /// The least sure unlabelled rows, with a random share among them. `None` is the first question.
    ///
    /// The random ones come from rows that lot has set aside, and the unsure ones from the others.
    /// Drawn from whatever is left unlabelled, they would be easier than the sheet as a whole.
    pub async fn review(
        &self,
        id: &str,
        question: Option<String>,
        limit: usize,
    ) -> Result<ReviewRows, ServiceError> {
        self.with_sheet(id, move |sheet| {
            let answers = sheet.latest()?;
            let question = question.or_else(|| answers.questions.keys().next().cloned());
            let question = question.unwrap_or_default();
            let (place, labels) = (sheet.question(&question)?.0, sheet.labels.of(&question));
            let (mut random, mut unsure) = (Vec::new(), Vec::new());
            for row in (0..answers.done()).filter(|row| !labels.contains_key(row)) {
                match (answers.mark(row, place), lot(row)) {
                    (None, _) => {}
                    (Some(_), lot) if lot % RANDOM_ONE_IN == 0 => random.push((lot, row)),
                    (Some(mark), lot) => unsure.push((mark.confidence, lot, row)),
                }
            }
            random.sort_unstable();
            unsure.sort_unstable();
            let mut random = random.into_iter().map(|(_, row)| (row, true));
            let mut unsure = unsure.into_iter().map(|(.., row)| (row, false));
            // Counting from the labels so far keeps the share, however few rows are asked for.
            let turns = (labels.len() as u64 + 1..).take(limit.min(MAX_PAGE_ROWS));
            let picks = Vec::from_iter(turns.map_while(|turn| match turn % RANDOM_ONE_IN {
                0 => random.next().or_else(|| unsure.next()),
                _ => unsure.next().or_else(|| random.next()),
            }));
            let rows = sheet.read_rows(picks.iter().map(|&(row, _)| row))?;
            let picked = rows.into_iter().zip(picks);
            let rows = Vec::from_iter(picked.map(|(row, (_, random))| ReviewRow { row, random }));
            Ok(ReviewRows { rows })
        })
        .await
    }
}

/// The same at every call, so that the queue holds still while a person works through it.
fn lot(row: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    row.hash(&mut hasher);
    hasher.finish()
}
