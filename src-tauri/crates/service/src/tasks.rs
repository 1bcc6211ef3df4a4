//! Work that runs apart from the request that asked for it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::ServiceError;

/// Runs work that blocks off the async threads. A panic in it fails this request alone.
pub async fn blocking<T: Send + 'static, E: Into<ServiceError> + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<T, ServiceError> {
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => outcome.map_err(Into::into),
        Err(_) => {
            tracing::error!("a background task panicked");
            Err(ServiceError::Internal)
        }
    }
}

/// Runs work on a task of its own, so that a client which leaves cannot stop it halfway.
pub async fn uninterrupted<T: Send + 'static>(
    work: impl Future<Output = Result<T, ServiceError>> + Send + 'static,
) -> Result<T, ServiceError> {
    tokio::spawn(work)
        .await
        .unwrap_or(Err(ServiceError::Internal))
}

/// A panic fails its own request, so it is no reason to refuse the lock to the next.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
