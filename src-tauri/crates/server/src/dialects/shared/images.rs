//! Images in a request's body, and where in it a refusal of them points.

use gavel_api::MAX_IMAGES;
use gavel_decision::{Json, Location, Problem};
use gavel_service::{Misfit, ServiceError};

use crate::error::ApiError;

/// Where a request had its images.
#[derive(Clone, Copy)]
pub(crate) enum Places<'a> {
    /// The native `images`.
    List,
    /// TypeSafe's `assets`, with their placeholders in the order shown.
    Assets(&'a [String]),
}

/// The native `images`: a list of files in base64.
pub(crate) fn list(value: Json, at: &Location) -> Result<Vec<Vec<u8>>, Vec<Problem>> {
    let items = value.as_array().ok_or_else(|| vec![at.not_a_list()])?;
    if let Some(problem) = at.bad_length("List", items.len(), 0, MAX_IMAGES) {
        return Err(vec![problem]);
    }
    let items = items.iter().enumerate();
    all_or_problems(items.map(|(index, item)| file(item, &at.join(index))))
}

pub(crate) fn file(value: &Json, at: &Location) -> Result<Vec<u8>, Problem> {
    let text = value.as_str().ok_or_else(|| at.not_a_string())?;
    if text.trim().is_empty() {
        return Err(at.blank());
    }
    gavel_picture::from_base64(text).map_err(|cause| at.problem("bad_image", cause))
}

pub(crate) fn all_or_problems<T>(
    outcomes: impl Iterator<Item = Result<T, Problem>>,
) -> Result<Vec<T>, Vec<Problem>> {
    let mut problems = Vec::new();
    let read = outcomes.filter_map(|outcome| outcome.map_err(|found| problems.push(found)).ok());
    let read = read.collect();
    problems.is_empty().then_some(read).ok_or(problems)
}

impl Places<'_> {
    pub fn refusal(self, error: ServiceError) -> ApiError {
        let problem = match &error {
            ServiceError::DoesNotFit { cause, .. } => self.problem(cause),
            _ => None,
        };
        problem.map_or_else(|| error.into(), |problem| vec![problem].into())
    }

    /// `None` if the images are not at fault.
    fn problem(self, cause: &Misfit) -> Option<Problem> {
        Some(match cause {
            Misfit::BadImage { index, .. } | Misfit::ImageTooNarrow { index, .. } => {
                let at = match self {
                    Places::List => self.all().join(*index),
                    Places::Assets(names) => self.all().join(names.get(*index)?.as_str()),
                };
                at.problem("bad_image", cause)
            }
            Misfit::TextOnly { model, instead, .. } => {
                let context = [("model", model), ("instead", instead)];
                let context = context.map(|(key, name)| (key, name.as_str().into()));
                self.all().problem("text_only", cause).with(context)
            }
            Misfit::TooManyImages { model, max, .. } => {
                let context = [
                    ("model", model.as_str().into()),
                    ("max_images", (*max).into()),
                ];
                self.all().problem("too_many_images", cause).with(context)
            }
            _ => return None,
        })
    }

    fn all(self) -> Location {
        Location::field(match self {
            Places::List => "images",
            Places::Assets(_) => "assets",
        })
    }
}
