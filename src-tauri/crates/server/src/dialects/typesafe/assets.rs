//! TypeSafe's `assets`: images, each marked by a placeholder in the state or the questions.
//!
//! A model here is shown its images before the text, so a placeholder becomes the words "image 1".

use aho_corasick::{AhoCorasick, MatchKind};
use gavel_api::MAX_IMAGES;
use gavel_decision::{Criteria, Json, Location, Problem, Question, Questions};
use indexmap::IndexSet;
use utoipa::ToSchema;

use crate::dialects::shared::images;
use crate::request::Fields;
use crate::request::multipart::Parts;

const MAX_PLACEHOLDER_BYTES: usize = 256;

/// An image: a PNG, JPEG or WebP file.
#[derive(ToSchema)]
#[schema(as = Asset)]
#[expect(dead_code, reason = "it only describes the wire")]
pub(super) struct AssetShape {
    /// `image`.
    r#type: Option<String>,
    data_base64: Option<String>,
    /// Instead, in a multipart body whose part `request` is the JSON: the name of the file's part.
    part: Option<String>,
}

/// In the order that the model is shown them.
#[derive(Default)]
pub(super) struct Assets {
    pub placeholders: Vec<String>,
    pub files: Vec<Vec<u8>>,
}

impl Assets {
    pub fn take(fields: &mut Fields) -> Self {
        let mut parts = fields.take_files();
        let sent_any = fields.has("assets");
        let assets = fields.take_checked("assets", |value, at| Self::read(value, at, &mut parts));
        if !parts.is_empty() && (assets.is_some() || !sent_any) {
            let message = "Each file in the body needs an asset whose `part` names it";
            fields.note(Location::field("assets").problem("value_error", message));
        }
        assets.unwrap_or_default()
    }

    pub fn any(&self) -> bool {
        !self.files.is_empty()
    }

    fn read(value: Json, at: &Location, parts: &mut Parts) -> Result<Self, Vec<Problem>> {
        let assets = value.as_object().ok_or_else(|| vec![at.not_an_object()])?;
        if let Some(problem) = at.bad_length("Dictionary", assets.len(), 0, MAX_IMAGES) {
            return Err(vec![problem]);
        }
        let files = (assets.iter()).map(|(placeholder, asset)| {
            file(placeholder, asset, &at.join(placeholder.as_str()), parts)
        });
        Ok(Assets {
            files: images::all_or_problems(files)?,
            placeholders: assets.keys().cloned().collect(),
        })
    }

    /// Replaces the placeholders, and sorts the images by first mention. Any others come last.
    pub fn put_into_words(self, state: &mut Json, questions: Option<&mut Questions>) -> Self {
        if !self.any() {
            return self;
        }
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest);
        // Building fails only on sizes far past our limits.
        let Ok(finder) = builder.build(&self.placeholders) else {
            return self;
        };
        let mut order = IndexSet::new();
        let mut reword = |text: &mut String| {
            let mut reworded = String::new();
            finder.replace_all_with(text, &mut reworded, |found, _, out| {
                let (place, _) = order.insert_full(found.pattern().as_usize());
                out.push_str(&format!("image {}", place + 1));
                true
            });
            *text = reworded;
        };
        each_string(state, &mut reword);
        let questions = questions.into_iter().flat_map(Questions::values_mut);
        for value in questions.flat_map(wording) {
            each_string(value, &mut reword);
        }
        order.extend(0..self.files.len());
        let mut assets: Vec<_> =
            (self.placeholders.into_iter().zip(self.files).enumerate()).collect();
        assets.sort_by_key(|(index, _)| order.get_index_of(index));
        let (placeholders, files) = assets.into_iter().map(|(_, asset)| asset).unzip();
        Assets {
            placeholders,
            files,
        }
    }
}

fn file(
    placeholder: &str,
    asset: &Json,
    at: &Location,
    parts: &mut Parts,
) -> Result<Vec<u8>, Problem> {
    if placeholder.trim().is_empty() || placeholder.len() > MAX_PLACEHOLDER_BYTES {
        let message =
            format!("A placeholder should be 1 to {MAX_PLACEHOLDER_BYTES} bytes, and not blank");
        return Err(at.problem("value_error", message));
    }
    asset.as_object().ok_or_else(|| at.not_an_object())?;
    let field = |name| asset.get(name).filter(|value| !value.is_null());
    if field("type").is_some_and(|kind| kind.as_str() != Some("image")) {
        let problem = at.join("type").problem("enum", "Input should be 'image'");
        return Err(problem.with([("expected", "'image'".into())]));
    }
    match (field("part"), field("data_base64")) {
        (Some(part), _) => {
            let at = at.join("part");
            let name = part.as_str().ok_or_else(|| at.not_a_string())?;
            let message = "The body has no such part, or another asset has taken it";
            (parts.shift_remove(name)).ok_or_else(|| at.problem("value_error", message))
        }
        (None, Some(data)) => images::file(data, &at.join("data_base64")),
        (None, None) => Err(at.join("data_base64").missing()),
    }
}

/// All of a question that a model reads.
fn wording(question: &mut Question) -> Vec<&mut Json> {
    let mut values = vec![&mut question.instructions];
    match &mut question.criteria {
        Criteria::Choice(options) | Criteria::Multi(options) => {
            for option in options {
                values.push(&mut option.label);
                values.extend(&mut option.description);
            }
        }
        Criteria::Score(levels) => values.extend(levels),
        Criteria::Noul(noul) => {
            values.extend(noul.when_true.iter_mut().chain(&mut noul.when_false))
        }
    }
    values
}

/// An object's keys stay, or an alias `photo` would rename the field that holds it.
fn each_string(value: &mut Json, change: &mut impl FnMut(&mut String)) {
    match value {
        Json::String(text) => change(text),
        Json::Array(items) => items.iter_mut().for_each(|item| each_string(item, change)),
        Json::Object(fields) => fields
            .values_mut()
            .for_each(|item| each_string(item, change)),
        _ => {}
    }
}
