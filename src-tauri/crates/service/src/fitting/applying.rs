//! Which of a model's teaching bears on the questions that it is asked.

use gavel_decision::{Question, QuestionType, Questions};
use gavel_store::TaughtQuestion;

use crate::answering::option_places;
use crate::registry::{Registry, Resolved};

impl Registry {
    /// What the model, or a target of its router, was taught of this question.
    pub fn taught_for(&self, model: &Resolved, question: &Question) -> Vec<TaughtQuestion> {
        let readers = Vec::from_iter(self.targets(model).into_iter().flatten());
        let router = model.model.manifest.router.as_ref().map(|_| model);
        let taught = (router.into_iter().chain(&readers)).flat_map(|it| &it.model.manifest.taught);
        let applies = |it: &&TaughtQuestion| it.parse().is_some_and(|it| bears_on(&it, question));
        taught.filter(applies).cloned().collect()
    }

    /// The questions of which one would expect a taught model to have learned, and it has not:
    /// those with the id of a taught one and another wording or, if nothing taught applies, all.
    pub fn untaught<'a>(&self, model: &Resolved, questions: &'a Questions) -> Vec<&'a str> {
        let all = &model.model.manifest.taught;
        if all.is_empty() {
            return Vec::new();
        }
        let taught = Vec::from_iter(all.iter().filter_map(TaughtQuestion::parse));
        let is_untaught = |question| !taught.iter().any(|it| bears_on(it, question));
        let untaught = questions.iter().filter(|(_, it)| is_untaught(it));
        let mut ids = Vec::from_iter(untaught.map(|(id, _)| id.as_str()));
        if ids.len() < questions.len() {
            ids.retain(|id| all.iter().any(|taught| taught.is_under(id)));
        }
        ids
    }

    pub(crate) fn untaught_notice(&self, model: &Resolved, asked: &Questions) -> Option<String> {
        let (name, ids) = (&model.name, self.untaught(model, asked).join(", "));
        (!ids.is_empty()).then(|| {
            format!(
                "What {name} was taught does not apply to {ids}, as it learned other wording or \
                 options. Those answers are its base model's."
            )
        })
    }
}

/// A head for a multi is a noul about one of its options.
fn bears_on(taught: &Question, asked: &Question) -> bool {
    let is = |asked: &Question| option_places(taught, asked).is_some();
    is(asked)
        || (asked.kind() == QuestionType::Multi
            && (asked.options().iter()).any(|option| is(&asked.applies(option))))
}
