//! Files dropped on the window. WebKitGTK keeps them from the page, so on Linux the shell tells the
//! page of them, and reads them when the page asks.

use serde_json::json;
use tauri::{DragDropEvent, Manager, Window, WindowEvent};

use super::given::Given;

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    let detail = match event {
        WindowEvent::DragDrop(DragDropEvent::Enter { paths, .. }) => {
            json!({"over": !paths.is_empty(), "dropped": []})
        }
        WindowEvent::DragDrop(DragDropEvent::Leave) => json!({"over": false, "dropped": []}),
        WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) => {
            let given = window.state::<Given>();
            let dropped = Vec::from_iter(paths.iter().map(|path| given.add(path.clone())));
            json!({"over": false, "dropped": dropped})
        }
        _ => return,
    };
    let script = format!("dispatchEvent(new CustomEvent('file-drag', {{ detail: {detail} }}))");
    let page = window.get_webview_window(window.label());
    if let Some(Err(error)) = page.map(|page| page.eval(script)) {
        tracing::error!("could not tell the window of a dropped file: {error}");
    }
}
