//! Plays a search on a terminal, in place. The last frame stays.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::{cursor, queue, terminal};
use queens::{CancelToken, Square};

use super::search::Search;
use crate::cli::positions::picture::{Look, Scene};
use crate::cli::shared::failure::{Failure, Outcome, UNFINISHED};
use crate::cli::shared::{format, process};

/// The longest wait for a key before it looks for a signal.
const TICK: Duration = Duration::from_millis(50);
/// With a shorter wait, `crossterm` does not look for keys at all.
const LEAST_WAIT: Duration = Duration::from_millis(1);
/// The numbers over the board, the four lines below it, and the cursor's own.
const OTHER_LINES: usize = 6;

/// While this lasts, keys come at once and are not echoed, the cursor is hidden, and long lines are cut.
struct RawMode;

impl RawMode {
    fn start() -> io::Result<RawMode> {
        terminal::enable_raw_mode()?;
        let mode = RawMode;
        queue!(io::stdout(), cursor::Hide, terminal::DisableLineWrap)?;
        Ok(mode)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        _ = crossterm::execute!(io::stdout(), cursor::Show, terminal::EnableLineWrap);
        _ = terminal::disable_raw_mode();
    }
}

/// What ends the wait after a frame.
enum Request {
    GoOn,
    Pause,
    Forward,
    Back,
    Quit,
}

impl Request {
    fn of(key: KeyEvent) -> Option<Request> {
        match key.code {
            _ if key.kind == KeyEventKind::Release => None,
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => Some(Request::Quit),
            KeyCode::Char('q') | KeyCode::Esc => Some(Request::Quit),
            KeyCode::Char(' ') => Some(Request::Pause),
            KeyCode::Right | KeyCode::Enter => Some(Request::Forward),
            KeyCode::Left | KeyCode::Backspace => Some(Request::Back),
            _ => None,
        }
    }

    /// With no delay, it waits for a key or a signal.
    fn wait(delay: Option<Duration>, stop: &CancelToken) -> io::Result<Request> {
        let start = Instant::now();
        loop {
            let left = delay.map_or(TICK, |delay| delay.saturating_sub(start.elapsed()));
            // A terminal that has hung up is none any more.
            if stop.is_cancelled() || !io::stdout().is_terminal() {
                return Ok(Request::Quit);
            } else if event::poll(left.clamp(LEAST_WAIT, TICK))? {
                if let Event::Key(key) = event::read()?
                    && let Some(request) = Request::of(key)
                {
                    return Ok(request);
                }
            } else if left <= TICK && delay.is_some() {
                return Ok(Request::GoOn);
            }
        }
    }
}

/// The board after so many steps, and the lines below it.
fn frame(search: &Search, done: usize, is_paused: bool, look: Look) -> io::Result<String> {
    let position = search.position;
    let last = search.steps[..done].last().map(|step| step.action);
    let is_over = done == search.steps.len();
    let mut scene = Scene::of_search(position, search.placed_after(done));
    if !is_over {
        let lines = || 1..=position.size();
        let squares = lines().flat_map(|row| lines().map(move |column| Square::new(row, column)));
        let is_attacked = |square: &Square| scene.queens.iter().any(|queen| queen.attacks(*square));
        scene.shaded = squares.filter(is_attacked).collect();
        scene.taken_back = last.filter(|action| !action.is_placing()).map(|action| action.square());
    }

    let mut text = Vec::new();
    scene.board(&mut text, look)?;
    let [step, steps] = [done, search.steps.len()].map(|count| format::grouped(count as u128));
    let news = match last {
        _ if is_over && search.is_solved => "every column has a queen.".into(),
        _ if is_over => "no square is left to try.".into(),
        None => "each queen will take the top safe square of its column.".into(),
        Some(action) if action.is_placing() => format!("place a queen on {}.", action.square()),
        Some(action) => format!("a dead end, so take {} back.", action.square()),
    };
    writeln!(text, "\nStep {step} of {steps}: {news}\n{}", search.counts_after(done))?;
    if !is_over {
        let space = if is_paused { "Paused. Space goes on" } else { "Space pauses" };
        writeln!(text, "{space}, the arrow keys step, and q quits.")?;
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Writes a frame over one of so many lines, and gives its own lines.
fn draw(frame: &str, lines_before: u16) -> io::Result<u16> {
    let mut text = Vec::new();
    if lines_before > 0 {
        queue!(text, cursor::MoveUp(lines_before))?;
    }
    for line in frame.lines() {
        write!(text, "\r{line}")?;
        queue!(text, terminal::Clear(terminal::ClearType::UntilNewLine))?;
        write!(text, "\r\n")?;
    }
    queue!(text, terminal::Clear(terminal::ClearType::FromCursorDown))?;
    let mut out = io::stdout().lock();
    out.write_all(&text)?;
    out.flush()?;
    Ok(frame.lines().count() as u16)
}

/// A terminal that does not tell its size is taken to be large enough.
fn check_room(size: usize) -> Outcome {
    let (columns, lines) = (3 * size + 4, size + OTHER_LINES);
    match terminal::size() {
        Ok((width @ 1.., height @ 1..))
            if usize::from(width) < columns || usize::from(height) < lines =>
        {
            Err(Failure::input(format!(
                "this board needs a window of {columns} columns and {lines} lines; make it larger, or \
                 use --format svg"
            )))
        }
        _ => Ok(()),
    }
}

pub fn play(search: &Search, delay: Duration, look: Look) -> Outcome {
    check_room(search.position.size())?;
    let stop = process::cancel_on_signals()?;
    let _mode = RawMode::start()?;
    let mut done = 0;
    let mut is_paused = false;
    let mut lines = 0;
    loop {
        lines = draw(&frame(search, done, is_paused, look)?, lines)?;
        if done == search.steps.len() {
            return Ok(());
        }
        match Request::wait((!is_paused).then_some(delay), &stop)? {
            Request::GoOn => done += 1,
            Request::Pause => is_paused = !is_paused,
            Request::Forward => (done, is_paused) = (done + 1, true),
            Request::Back => (done, is_paused) = (done.saturating_sub(1), true),
            Request::Quit => return Err(Failure::new(UNFINISHED, "the search was stopped")),
        }
    }
}
