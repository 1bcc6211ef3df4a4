//! `pull_model`: the server's status lines as progress notifications.

use std::collections::HashMap;

use gavel_api::StatusLine;
use rmcp::RoleServer;
use rmcp::model::{JsonObject, ProgressNotificationParam};
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use crate::error::Result;
use crate::server::connect::connect;

/// Bytes over all files so far. MCP wants one number that grows with every notification.
#[derive(Default)]
struct Tally {
    files: HashMap<String, (u64, u64)>,
    reported: Option<u64>,
}

impl Tally {
    /// The bytes done and the bytes known of, if there is news.
    fn advance(&mut self, line: &StatusLine) -> Option<(u64, u64)> {
        if let Some(blob) = &line.blob {
            let bytes = (blob.completed, blob.total);
            self.files.insert(blob.digest.clone(), bytes);
        }
        let done = self.files.values().map(|(done, _)| done).sum();
        let total = self.files.values().map(|(_, total)| total).sum();
        if Some(done) <= self.reported {
            return None;
        }
        self.reported = Some(done);
        Some((done, total))
    }
}

pub async fn pull_model(
    arguments: JsonObject,
    context: &RequestContext<RoleServer>,
) -> Result<Value> {
    let model = arguments.get("model");
    let client = connect().await?;
    let request = json!({"model": model, "report_check": true});
    let mut pull = client.relay("/api/pull", &request).statuses().await?;
    let mut tally = Tally::default();
    while let Some(line) = pull.next().await? {
        if let Some(token) = context.meta.get_progress_token()
            && let Some((done, total)) = tally.advance(&line)
        {
            let mut progress = ProgressNotificationParam::new(token, done as f64);
            progress.total = (total > 0).then_some(total as f64);
            // The pull is worth finishing even if nobody hears of it.
            let progress = progress.with_message(line.status);
            let _ = context.peer.notify_progress(progress).await;
        }
    }
    Ok(json!({"model": model, "status": "success"}))
}

#[cfg(test)]
mod tests {
    use gavel_api::{BlobStatus, StatusLine};

    use super::Tally;

    #[test]
    fn progress_only_grows_across_files_and_restarted_downloads() {
        let mut tally = Tally::default();
        for (digest, completed, total, expected) in [
            (None, 0, 0, Some((0, 0))),
            (Some("a"), 10, 10, Some((10, 10))),
            (Some("b"), 0, 100, None),
            (Some("b"), 60, 100, Some((70, 110))),
            (Some("b"), 20, 100, None),
            (Some("b"), 100, 100, Some((110, 110))),
            (None, 0, 0, None),
        ] {
            let blob = digest.map(str::to_owned).map(|digest| BlobStatus {
                digest,
                total,
                completed,
            });
            let line = StatusLine {
                blob,
                ..StatusLine::new("")
            };
            assert_eq!(tally.advance(&line), expected);
        }
    }
}
