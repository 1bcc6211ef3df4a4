//! `GET /api/catalog`: what can be pulled by name.

use axum::Json as Reply;
use axum::extract::State;
use axum::http::Method;
use gavel_api::{Catalog, CatalogModel};

use crate::guard::Caller::Client;
use crate::routing::{App, Route};

pub(super) fn routes() -> Vec<Route> {
    let route = Route::new(Method::GET, "/api/catalog", Client, catalog);
    vec![
        route
            .about("List the models that can be pulled by name")
            .gives::<Catalog>(),
    ]
}

async fn catalog(State(app): State<App>) -> Reply<Catalog> {
    let models = app
        .service
        .registry
        .catalog()
        .map(|(entry, installed)| CatalogModel {
            name: entry.name.clone(),
            description: entry.description.clone(),
            size: entry.size,
            languages: entry.languages.clone(),
            license: entry.license.clone(),
            reads_images: entry.reads_images,
            featured: entry.featured,
            installed,
            real_weights_tested: entry.real_weights_tested,
        });
    Reply(Catalog {
        models: models.collect(),
    })
}
