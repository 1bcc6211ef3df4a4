//! Desktop notifications.

use notify_rust::Notification;

use super::text::{capitalize, explain, line};

/// The identifier of `tauri.conf.json`, under which the installer registers the app.
#[cfg(any(windows, target_os = "macos"))]
const INSTALLED_AS: &str = "app.gavel.desktop";

/// Both parts are plain text.
pub struct Note {
    pub title: String,
    pub body: String,
}

impl Note {
    pub fn new(title: impl Into<String>, body: impl Into<String>) -> Self {
        let (title, body) = (title.into(), body.into());
        Self { title, body }
    }

    pub fn failure(title: &str, cause: impl Into<anyhow::Error>) -> Self {
        Self::new(title, capitalize(&explain(cause)))
    }

    pub fn show(self) {
        // Showing one waits for the desktop's reply.
        tauri::async_runtime::spawn_blocking(move || {
            let is_unfit = |c: char| c.is_control() && c != '\n';
            let body = self.body.replace(is_unfit, " ");
            let mut notification = Notification::new();
            notification.appname("Gavel").summary(&line(&self.title));
            fill(&mut notification, &body);
            if let Err(error) = notification.show() {
                tracing::warn!("could not show a notification: {error}");
            }
        });
    }
}

/// A title is never read as markup. A body is, by the desktops that say so.
#[cfg(target_os = "linux")]
fn fill(notification: &mut Notification, body: &str) {
    let reads_markup = notify_rust::get_capabilities()
        .map_or(true, |all| all.iter().any(|it| it == "body-markup"));
    notification.icon("gavel-app");
    match reads_markup {
        true => notification.body(&gtk::glib::markup_escape_text(body)),
        false => notification.body(body),
    };
}

#[cfg(windows)]
fn fill(notification: &mut Notification, body: &str) {
    notification.app_id(INSTALLED_AS).body(body);
}

#[cfg(target_os = "macos")]
fn fill(notification: &mut Notification, body: &str) {
    let _already_set = notify_rust::set_application(INSTALLED_AS);
    notification.body(body);
}
