//! Draws the control centre. All of it fits 80 by 24.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, LineGauge, Paragraph};

use super::control::{ACTIONS, Action, Control};
use crate::base::notice::printable;
use crate::operate::Stream;
use crate::operate::status::{Status, bytes_text, count_text, or_dash, uptime_text};

const BUTTONS_IN_A_ROW: usize = 7;

struct Theme {
    base: Style,
    quiet: Color,
    accent: Color,
    button: Color,
}

impl Theme {
    fn of(control: &Control) -> Self {
        let [text, page, quiet, accent, button] =
            if control.is_light() { [235, 231, 242, 26, 254] } else { [253, 234, 246, 111, 237] }
                .map(Color::Indexed);
        Self { base: Style::new().fg(text).bg(page), quiet, accent, button }
    }

    fn frame(&self, title: &str) -> Block<'static> {
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(self.quiet)
            .title(format!(" {title} ").fg(self.accent))
    }

    fn pair(&self, name: &str, value: &str) -> [Span<'static>; 2] {
        [format!("{name} ").fg(self.quiet), Span::raw(printable(value))]
    }
}

fn on_off(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
}

/// Returns where the buttons are.
pub fn draw(frame: &mut Frame, control: &Control) -> Vec<(Rect, Action)> {
    let (theme, status, runner) =
        (Theme::of(control), &control.reading.status, control.runner.state());
    frame.render_widget(Block::new().style(theme.base), frame.area());
    let [top, paths, panels, buttons, log, bottom] =
        Layout::vertical([Length(1), Length(3), Length(7), Length(2), Fill(1), Length(1)])
            .areas(frame.area());
    frame.render_widget(top_bar(control, &theme), top);
    let places = [
        ("Project", status.project.root.display().to_string()),
        ("Index  ", status.project.index_root.display().to_string()),
        ("Server ", control.settings.http_url.clone()),
    ];
    let places = places.map(|(name, place)| {
        Line::from_iter(
            theme.pair(&format!(" {name}"), &end_of(&place, paths.width.saturating_sub(9).into())),
        )
    });
    frame.render_widget(Paragraph::new(places.to_vec()), paths);
    let areas: [Rect; 4] = Layout::horizontal([Fill(1); 4]).areas(panels);
    for ((title, rows), area) in panel_rows(control, status).into_iter().zip(areas) {
        let width = usize::from(area.width.saturating_sub(3));
        let lines = rows.map(|(name, value)| {
            Line::from_iter(
                theme.pair(name, &format!("{value:>0$}", width.saturating_sub(name.len()))),
            )
        });
        frame.render_widget(Paragraph::new(lines.to_vec()).block(theme.frame(title)), area);
    }
    draw_log(frame, control, &theme, log);
    let source = if control.reading.absence.is_some() { "disk" } else { "server" };
    let state = format!(
        " {} · from {source} · {} · F1 help · Q quit ",
        if runner.running { "running" } else { "idle" },
        printable(&control.settings.theme)
    );
    let [text, gauge] =
        Layout::horizontal([Length(state.chars().count() as u16), Fill(1)]).areas(bottom);
    frame.render_widget(state.fg(theme.quiet), text);
    let building = status.index.building.map(|(done, total)| (done as u64, total as u64));
    if let Some((done, total @ 1..)) = runner.progress.or(building) {
        let bar = LineGauge::default()
            .ratio((done as f64 / total as f64).min(1.0))
            .filled_style(theme.accent)
            .unfilled_style(theme.button);
        frame.render_widget(bar, gauge);
    }
    let buttons = draw_buttons(frame, &theme, buttons);
    if control.shows_help {
        draw_help(frame, control, &theme);
        return vec![(frame.area(), Action::Help)];
    }
    buttons
}

/// The end of a path says most.
fn end_of(text: &str, width: usize) -> String {
    match text.chars().count().checked_sub(width) {
        Some(excess @ 1..) => std::iter::once('…').chain(text.chars().skip(excess + 1)).collect(),
        _ => text.into(),
    }
}

fn top_bar(control: &Control, theme: &Theme) -> Line<'static> {
    let (reading, status) = (&control.reading, &control.reading.status);
    let states = [
        ("HTTP", reading.absence.unwrap_or("on").into()),
        ("watcher", on_off(status.locks.watcher_lock_owner.is_some()).into()),
        ("diag", count_text(status.index.counts.diagnostics)),
        ("manage", on_off(reading.management.is_some()).into()),
        ("index", if status.index.state_fingerprint.is_some() { "yes" } else { "no" }.into()),
        ("jobs", control.project.threads().to_string()),
    ];
    let states = states
        .into_iter()
        .flat_map(|(name, value): (_, String)| theme.pair(&format!("  {name}"), &value));
    Line::from_iter([" cppidx".fg(theme.accent).bold()].into_iter().chain(states)).bg(theme.button)
}

type Panel = (&'static str, [(&'static str, String); 5]);

fn panel_rows(control: &Control, status: &Status) -> [Panel; 4] {
    let (process, counts, watcher) =
        (status.server.as_ref().map(|it| &it.process), status.index.counts, &status.watcher);
    let holder = |owner: &Option<std::collections::BTreeMap<String, String>>| match owner {
        Some(owner) => owner.get("pid").map_or("held".into(), |pid| format!("pid {pid}")),
        None => "free".into(),
    };
    let server = [
        ("pid", or_dash(process, |it| it.pid.to_string())),
        ("RAM", or_dash(process.and_then(|it| it.rss_bytes), bytes_text)),
        ("CPU", or_dash(process, |it| it.cpu_text.clone())),
        ("CPU time", or_dash(process, |it| it.cpu_time_text.clone())),
        ("up", or_dash(process.and_then(|it| it.uptime_seconds()), uptime_text)),
    ];
    let watching = [
        (
            "state",
            if watcher.running || status.locks.watcher_lock_owner.is_some() {
                "running"
            } else {
                "stopped"
            }
            .into(),
        ),
        (
            "last",
            watcher
                .last_result()
                .replace("no_index_changes", "no changes")
                .replace("watcher_lock_unavailable", "waiting"),
        ),
        ("updates", or_dash(watcher.detail.as_ref(), |_| count_text(watcher.update_count()))),
        ("lock", holder(&status.locks.watcher_lock_owner)),
        ("writer", holder(&status.locks.update_lock_owner)),
    ];
    let counts = [
        ("files", counts.files),
        ("symbols", counts.symbols),
        ("data", counts.data),
        ("modules", counts.modules),
        ("diagnostics", counts.diagnostics),
    ];
    let size = [
        ("lines", count_text(status.index.stats.total_code_lines)),
        ("tokens", count_text(status.index.stats.total_tokens)),
        ("threads", or_dash(process.and_then(|it| it.threads), |it| it.to_string())),
        ("jobs", control.project.threads().to_string()),
        ("detail", on_off(control.settings.emit_diagnostic_file_indexes).into()),
    ];
    [
        ("Server", server),
        ("Watcher, locks", watching),
        ("Counts", counts.map(|(name, count)| (name, count_text(count)))),
        ("Size, mode", size),
    ]
}

fn draw_buttons(frame: &mut Frame, theme: &Theme, area: Rect) -> Vec<(Rect, Action)> {
    let mut places = Vec::new();
    for (row, actions) in area.rows().zip(ACTIONS.chunks(BUTTONS_IN_A_ROW)) {
        let cells: [Rect; BUTTONS_IN_A_ROW] =
            Layout::horizontal([Fill(1); BUTTONS_IN_A_ROW]).spacing(1).areas(row);
        for (cell, (key, label, action, _)) in cells.into_iter().zip(actions) {
            frame.render_widget(
                Line::from_iter([format!(" {key} ").fg(theme.accent).bold(), Span::raw(*label)])
                    .bg(theme.button),
                cell,
            );
            places.push((cell, *action));
        }
    }
    places
}

fn draw_log(frame: &mut Frame, control: &Control, theme: &Theme, area: Rect) {
    let block =
        theme.frame(if control.scroll == 0 { "Log" } else { "Log, scrolled; End follows it" });
    let [width, height] = [block.inner(area).width, block.inner(area).height].map(usize::from);
    let (events, mut lines) = (control.runner.log.page(0, height + control.scroll).0, Vec::new());
    for event in &events[..events.len().saturating_sub(control.scroll).max(1).min(events.len())] {
        let letters: Vec<char> =
            printable(&event.body.message).replace('\t', " ").chars().collect();
        let style = if event.body.stream == Stream::System {
            Style::from(theme.accent)
        } else {
            Style::new()
        };
        lines.extend(
            letters.chunks(width.max(1)).map(|part| Line::styled(String::from_iter(part), style)),
        );
    }
    frame.render_widget(
        Paragraph::new(lines.split_off(lines.len().saturating_sub(height))).block(block),
        area,
    );
}

fn draw_help(frame: &mut Frame, control: &Control, theme: &Theme) {
    let (area, settings) = (frame.area(), &control.settings);
    let keys = ACTIONS.iter().map(|(key, _, _, help)| (key.to_string(), (*help).to_owned()));
    let facts = [
        ("↑ ↓", "Scroll the log, as do the wheel and the page keys".into()),
        ("Project", control.project.root.path().display().to_string()),
        ("Index", control.project.folder.path().display().to_string()),
        ("Settings", settings.path.display().to_string()),
        ("URL", settings.http_url.clone()),
        (
            "Manage",
            format!(
                "{}, {}",
                on_off(settings.management_api_enabled),
                if settings.token().is_some() { "with a token" } else { "no token" }
            ),
        ),
    ];
    let rows = keys.chain(facts.map(|(name, value)| (name.into(), value)));
    let lines = rows.map(|(name, value)| {
        Line::from_iter(
            theme
                .pair(&format!(" {name:8}"), &end_of(&value, area.width.saturating_sub(12).into())),
        )
    });
    frame.render_widget(Clear, area);
    frame.render_widget(
        Paragraph::new(lines.collect::<Vec<_>>())
            .style(theme.base)
            .block(theme.frame("Help; Esc closes it")),
        area,
    );
}
