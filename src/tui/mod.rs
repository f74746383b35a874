//! `cppidx tui`: the terminal, and the loop that feeds it.

mod control;
mod poll;
mod screen;
mod settings;

use std::io::{IsTerminal, stdin, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use anyhow::{Result, ensure};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{
    self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyEventKind, KeyModifiers,
    MouseButton, MouseEventKind,
};
use ratatui::crossterm::execute;
use ratatui::layout::Rect;

pub use settings::TuiSettings;

use crate::index::Project;
use control::{ACTIONS, Action, Control};
use poll::{Observation, Poller};

const FRAME: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_secs(1);
const PAGE: isize = 8;

/// Gives the terminal back and ends the child, however the loop is left.
struct Cleanup(Arc<crate::operate::Runner>);

impl Drop for Cleanup {
    fn drop(&mut self) {
        // The terminal may be gone.
        let _ = execute!(stdout(), DisableMouseCapture);
        let _ = ratatui::try_restore();
        self.0.stop(true);
    }
}

pub fn run(project: Project, settings: TuiSettings) -> Result<()> {
    let (scheme, host, port) = settings.address()?;
    ensure!(stdin().is_terminal() && stdout().is_terminal(), "tui needs a terminal");
    static IS_ENDED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| IS_ENDED.store(true, Ordering::Relaxed))?;
    let poller = Poller {
        project: project.clone(),
        url: format!("{scheme}://{host}:{port}/status"),
        token: settings.token().map(String::from),
    };
    let reading = poller.on_disk("off");
    let mut control = Control {
        project,
        settings,
        runner: Arc::default(),
        reading,
        shows_help: false,
        scroll: 0,
        clear_asked: None,
    };
    let (refresh, readings) = keep_polling(poller);
    let cleanup = Cleanup(control.runner.clone());
    let mut terminal = ratatui::try_init()?;
    execute!(stdout(), EnableMouseCapture)?;
    let mut turns = || -> Result<()> {
        while !IS_ENDED.load(Ordering::Relaxed) {
            readings.try_iter().for_each(|reading| control.reading = reading);
            match turn(&mut terminal, &mut control)? {
                Some(Action::Quit) => break,
                Some(action) => {
                    control.act(action);
                    refresh.send(())?;
                }
                None => {}
            }
        }
        Ok(())
    };
    let ended = turns();
    drop(cleanup);
    control.settings.save().and(ended)
}

/// Reads each second, and whenever it is sent a word.
fn keep_polling(poller: Poller) -> (Sender<()>, Receiver<Observation>) {
    let ((refresh, asked), (sender, readings)) = (channel(), channel());
    std::thread::spawn(move || {
        while sender.send(poller.read()).is_ok()
            && asked.recv_timeout(POLL) != Err(RecvTimeoutError::Disconnected)
        {
            asked.try_iter().for_each(drop);
        }
    });
    (refresh, readings)
}

fn turn(terminal: &mut DefaultTerminal, control: &mut Control) -> Result<Option<Action>> {
    let mut buttons = Vec::new();
    terminal.draw(|frame| buttons = screen::draw(frame, control))?;
    Ok(if event::poll(FRAME)? { interpret(&event::read()?, &buttons, control) } else { None })
}

fn interpret(event: &Event, buttons: &[(Rect, Action)], control: &mut Control) -> Option<Action> {
    let lines = match event {
        Event::Key(key) if key.kind == KeyEventKind::Press => match key.code {
            KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                return matches!(letter, 'c' | 'q').then_some(Action::Quit);
            }
            KeyCode::Char(letter) => {
                return ACTIONS.iter().find(|it| it.0.eq_ignore_ascii_case(&letter)).map(|it| it.2);
            }
            KeyCode::F(1) => return Some(Action::Help),
            KeyCode::Esc => return control.shows_help.then_some(Action::Help),
            KeyCode::Up => 1,
            KeyCode::Down => -1,
            KeyCode::PageUp => PAGE,
            KeyCode::PageDown => -PAGE,
            KeyCode::End => isize::MIN,
            _ => 0,
        },
        Event::Mouse(mouse) => match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => {
                return buttons
                    .iter()
                    .find(|(area, _)| area.contains((mouse.column, mouse.row).into()))
                    .map(|it| it.1);
            }
            MouseEventKind::ScrollUp => 3,
            MouseEventKind::ScrollDown => -3,
            _ => 0,
        },
        _ => 0,
    };
    let kept = control.runner.log.page(0, control.scroll.saturating_add_signed(lines) + 1).0.len();
    control.scroll = kept.saturating_sub(1);
    None
}
