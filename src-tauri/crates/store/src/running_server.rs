use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ServerKind {
    App,
    Headless,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunningServer {
    /// The server's base URL, such as `http://127.0.0.1:11435`.
    pub address: String,
    pub token: String,
    pub pid: u32,
    pub kind: ServerKind,
}

impl RunningServer {
    pub(crate) fn describe(&self) -> String {
        let program = match self.kind {
            ServerKind::App => "the Gavel app",
            ServerKind::Headless => "`gavel serve`",
        };
        format!("{program} (process {}, at {})", self.pid, self.address)
    }
}

impl fmt::Debug for RunningServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe())
    }
}
