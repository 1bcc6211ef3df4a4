//! Sentences that tell a caller when a question was not read as it was meant.

use gavel_decision::{Criteria, Json, unread_fields};
use gavel_service::Decision;

const MOST_NAMED: usize = 3;

pub(super) fn of_fields(questions: &Json) -> Option<String> {
    let unread = unread_fields(questions);
    let named = unread.iter().take(MOST_NAMED);
    let named =
        Vec::from_iter(named.map(|(id, field)| format!("\"{field}\" in question \"{id}\"")));
    let more = match unread.len() - named.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!named.is_empty()).then(|| {
        format!(
            "Gavel did not read {}{more}. A question's wording goes in \"instructions\" and its \
             options in \"criteria\", where a noul's are \"true\" and \"false\".",
            named.join(", ")
        )
    })
}

/// It counts options and does not quote them, since they differ only late in a long text.
pub(super) fn of_alike_options(decision: &Decision) -> impl Iterator<Item = String> {
    let sentences = decision.answers.iter().filter_map(|(id, answered)| {
        let alike = answered.losses.alike_options.first()?;
        let places = Vec::from_iter(alike.iter().map(|place| (place + 1).to_string()));
        let items = match answered.question.criteria {
            Criteria::Score(_) => "levels",
            _ => "options",
        };
        Some(format!(
            "The model cannot tell {items} {} of question \"{id}\" apart. Start each with \
             different words.",
            places.join(" and ")
        ))
    });
    sentences.take(MOST_NAMED)
}
