//! `POST /api/decide/batch`: the same request about many states, of which a bad one fails no other.

use axum::{Extension, Json as Reply};
use futures_util::{StreamExt, TryStreamExt, stream};
use gavel_api::{DecideBatchRequest, DecideBatchResponse, DecideBatchResult};
use gavel_decision::{Json, Location};
use gavel_service::{Misfit, PlanError, ServiceError};

use super::decide::Asked;
use crate::dialects::shared::deciding::Timing;
use crate::dialects::shared::images::Places;
use crate::error::ApiError;
use crate::guard::Caller::Guest;
use crate::request::{Body, Fields, FromFields};
use crate::routing::{App, Noted, Route};

const MAX_STATES: usize = 256;
/// Enough to fill passes with short rows. Each counts as a request in the queue.
const MOST_IN_FLIGHT: usize = 32;

pub(super) fn route() -> Route {
    Route::post("/api/decide/batch", Guest, decide)
        .recorded()
        .about("Answer the same questions about up to 256 states")
        .takes::<DecideBatchRequest>()
        .gives::<DecideBatchResponse>()
}

struct Many(Vec<Json>, Asked);

impl FromFields for Many {
    fn from_fields(fields: &mut Fields) -> Option<Self> {
        let states = fields.required("states", |fields, name| {
            fields.take(name, |value, at| match value {
                Json::Array(states) => {
                    let problem = at.bad_length("List", states.len(), 1, MAX_STATES);
                    problem.map_or(Ok(states), Err)
                }
                _ => Err(at.not_a_list()),
            })
        });
        let asked = Asked::from_fields(fields);
        Some(Many(states?, asked?))
    }
}

async fn decide(
    app: App,
    timing: Timing,
    Body(Many(states, asked)): Body<Many>,
) -> Result<(Extension<Noted>, Reply<DecideBatchResponse>), ApiError> {
    let (service, asked) = (&app.service, &asked);
    let failed = |error: ApiError| Ok((None, DecideBatchResult::Failed(error.into())));
    let deciding = states
        .into_iter()
        .enumerate()
        .map(|(index, state)| async move {
            if !state.is_content() {
                let at = Location::field("states").join(index);
                return failed(vec![at.not_content("state_type")].into());
            }
            let shown = asked.shown(&state);
            match service.decider.decide(asked.about(state, timing)).await {
                Ok(decision) => {
                    let noted = Some(Noted::of(&decision));
                    let reply = asked.reply(shown, decision, timing);
                    Ok((noted, DecideBatchResult::Decided(reply.into())))
                }
                Err(error) if is_of_the_state(&error) => failed(error.of_item(index).into()),
                Err(error) => Err(Places::List.refusal(error)),
            }
        });
    let in_flight = MOST_IN_FLIGHT.min(service.settings.get().max_queue.div_ceil(2));
    let decided = stream::iter(Vec::from_iter(deciding)).buffered(in_flight.max(1));
    let (noted, results): (Vec<_>, Vec<_>) = decided.try_collect().await?;
    let noted = noted.into_iter().flatten().next().unwrap_or_default();
    Ok((Extension(noted), Reply(DecideBatchResponse { results })))
}

/// Any other failure, such as a missing model, would be that of every state.
fn is_of_the_state(error: &ServiceError) -> bool {
    matches!(
        error,
        ServiceError::InferenceFailed
            | ServiceError::OutOfMemory(_)
            | ServiceError::DoesNotFit {
                cause: Misfit::StateTooLong { .. }
                    | Misfit::Other(PlanError::TooManyWindows { .. }),
                ..
            }
    )
}
