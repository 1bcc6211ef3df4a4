//! The two decision routes: admit, read, parse, route, decide, render.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json as Reply};
use gavel_service::{Ask, Batch, BatchItem, Controls, Decision, Service, ServiceError};

use super::config::{Config, Dialect};
use super::reply::{LayaBatchResponse, LayaResponse, TokenCounts};
use super::request::{self, Asked, Shape};
use super::routing::{LayaRouting, Router};
use super::{errors, sizes};
use crate::error::ApiError;
use crate::request::body::{self, BodyLimits};
use crate::routing::{App, Noted};

/// States are limited in characters here, and one character can make several tokens.
const MAX_STATE_TOKENS: usize = sizes::MAX_BODY_BYTES;

#[derive(Default)]
struct Decided {
    results: Vec<LayaResponse>,
    input_tokens: usize,
    /// Loading and running, without any wait for a turn.
    inference: Duration,
    noted: Noted,
}

pub(super) async fn respond(
    App { service, .. }: App,
    Extension(dialect): Extension<Arc<Dialect>>,
    request: Request,
    shape: Shape,
) -> Result<Response, ApiError> {
    let config = &dialect.config;
    let _slot = dialect.admission.enter().ok_or_else(errors::busy)?;
    let limits = BodyLimits {
        max_bytes: sizes::MAX_BODY_BYTES,
        timeout: config.body_timeout,
    };
    let bytes = body::read(request, limits).await.map_err(errors::of_body)?;
    let (shared, own_service) = (Arc::clone(&dialect), service.clone());
    let prepared = body::off_thread(move || {
        let mut asked = request::parse(&bytes, shape, &shared.config, &own_service)?;
        let (items, routings) = route(&mut asked, &shared.config, &own_service)?;
        Ok((asked, items, routings))
    });
    let (asked, items, routings) = prepared.await?;
    let decided = decide(&service, asked, items, routings).await;
    let decided = decided.map_err(errors::of_service)?;

    let mut results = (decided.results.into_iter()).map(|result| result.render(config.strict));
    let body = match shape {
        Shape::Single => Reply(results.next()).into_response(),
        Shape::Batch => Reply(LayaBatchResponse {
            results: results.collect(),
            total_usage: TokenCounts::new(decided.input_tokens),
        })
        .into_response(),
    };
    let millis = format!("{:.2}", decided.inference.as_secs_f64() * 1000.0);
    let timing = [
        ("server-timing", format!("inference;dur={millis}")),
        ("x-inference-time-ms", millis),
    ];
    Ok((timing, Extension(decided.noted), body).into_response())
}

/// Takes the states out of `asked`.
fn route(
    asked: &mut Asked,
    config: &Config,
    service: &Service,
) -> Result<(Vec<BatchItem>, Vec<LayaRouting>), ServiceError> {
    let router = Router {
        config,
        service,
        steering: &asked.steering,
        questions: &asked.questions,
    };
    let routed = asked.states.drain(..).map(|state| {
        let (model, routing) = router.route(&state)?;
        Ok(((Some(model), state), routing))
    });
    routed.collect()
}

async fn decide(
    service: &Service,
    asked: Asked,
    items: Vec<BatchItem>,
    routings: Vec<LayaRouting>,
) -> Result<Decided, ServiceError> {
    let mut decided = Decided::default();
    if asked.questions.is_empty() {
        decided.results = routings.into_iter().map(LayaResponse::unasked).collect();
        return Ok(decided);
    }
    let batch = Batch {
        items,
        ask: Ask::Questions(asked.questions.clone()),
        controls: Controls {
            max_len: asked.max_len,
            head_max_len: asked.head_max_len,
            max_state_tokens: Some(MAX_STATE_TOKENS),
            tournament_group: asked.tournament_group,
            ..Controls::default()
        },
    };
    let keep = |index: usize, decision: Decision| {
        decided.input_tokens += decision.input_tokens;
        decided.inference += decision.load_duration + decision.eval_duration;
        decided.noted = Noted::of(&decision);
        let mut routing = routings[index].clone();
        if decision.routing.is_some() {
            // A local router was named, and only now is its target known.
            routing.model = decision.model.to_string();
        }
        LayaResponse::new(&asked.questions, &decision, asked.gate.as_ref(), routing)
    };
    let results = service.decider.decide_batch(batch, keep).await?;
    Ok(Decided { results, ..decided })
}
