use tauri::async_runtime::spawn;
use tauri::{AppHandle, Manager};

use crate::server::backend::Backend;
use crate::window;

/// Closes the window at once, and exits when the server's running requests have finished.
pub fn quit(app: &AppHandle) {
    app.state::<Backend>().begin_quitting();
    let app = app.clone();
    spawn(async move {
        window::close(&app);
        app.state::<Backend>().shut_down().await;
        app.exit(0);
    });
}
