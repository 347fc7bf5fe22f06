//! Draws reports against the thread count.

use std::error::Error;
use std::path::PathBuf;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, Scale};
use super::{Report, Row, Workload, printable};
use crate::cli::shared::failure::{Failure, Outcome, UNFINISHED};
use crate::cli::shared::format;
use crate::cli::shared::output_file::{FileKind, OutputFile};
use crate::cli::shared::terminal::Terminal;

/// Colours that the colour-blind can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const GREY: RGBColor = RGBColor(0x99, 0x99, 0x99);
/// The axes are logarithmic if the most threads are more than this many times the fewest.
const WIDE: f64 = 16.0;

/// The size of the chart, and the height of each line of text below it.
const CHART: (u32, u32) = (800, 520);
const LINE_HEIGHT: u32 = 20;

/// What a reader must know of a report, since a plot is often shown with no table.
fn caption(name: Option<&str>, report: &Report) -> Vec<String> {
    let Report { machine, workload, results, .. } = report;
    let Workload { engine, simd, n, .. } = workload;
    let cpu = machine.cpu_model.as_deref().unwrap_or("unknown CPU");
    let label = name.map_or(String::new(), |name| format!("{name}: "));
    let date = report.day();
    let mut rows = vec![&results[0], report.all_threads().unwrap_or(&results[results.len() - 1])];
    rows.dedup_by_key(|row| row.threads());
    let score = |row: &Row| {
        let threads = format::plural(row.threads(), "thread");
        Some(format!("{} on {threads}", format::rounded(workload.score(row.median)?)))
    };
    let scores: Option<Vec<String>> = rows.into_iter().map(score).collect();
    let scores = scores.map_or("no score".into(), |scores| format!("score {}", scores.join(", ")));
    let incomplete = if report.incomplete { "; incomplete" } else { "" };
    let cores = format::plural(machine.physical_cores, "core");
    let sentences = [
        format!("{label}{cpu}, {cores}; {date}"),
        format!("{engine} with {simd}, N = {n}; {scores}{incomplete}"),
    ];
    let text = sentences.map(|sentence| format::wrapped(&printable(&sentence), 0)).join("\n");
    text.lines().map(String::from).collect()
}

/// One line.
pub struct Series {
    label: String,
    /// The threads, and the value with its least and its greatest.
    points: Vec<(f64, [f64; 3])>,
    cores: Option<f64>,
    caption: Vec<String>,
}

impl Series {
    /// `value` is of the row's median time. The error bars run from its slowest run to its fastest.
    pub fn new(label: &str, report: &Report, value: impl Fn(&Row) -> f64) -> Series {
        let point = |row: &Row| {
            (
                row.threads() as f64,
                [row.median, row.max, row.min].map(|time| value(row) * row.median / time),
            )
        };
        let cores = report.machine.allowed_cores.unwrap_or(report.machine.physical_cores);
        Series {
            label: printable(label),
            points: report.results.iter().map(point).collect(),
            cores: Some(cores as f64),
            caption: caption(Some(label), report),
        }
    }
}

pub struct Plot {
    pub title: String,
    /// What the scores are in. With none, it is of speed-ups, beside the ideal line.
    pub score_unit: Option<&'static str>,
    pub series: Vec<Series>,
}

const SVG: FileKind = FileKind { name: "an SVG picture", is: is_svg };

/// Whether some XML is one `svg` element.
fn is_svg(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let mut pieces = text.trim_start_matches('\u{feff}').split('<');
    let starts_with_a_tag = pieces.next().is_some_and(|before| before.trim().is_empty());
    let first_element = pieces.find(|tag| !tag.starts_with(['?', '!']));
    starts_with_a_tag
        && first_element.is_some_and(|tag| tag.starts_with("svg"))
        && text.trim_end().ends_with('>')
}

/// Where a plot is to go.
pub struct PlotFile(OutputFile);

impl PlotFile {
    pub fn new(path: PathBuf, terminal: &Terminal) -> Outcome<PlotFile> {
        let file = OutputFile::new(path.clone(), SVG)?;
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            let name = path.display();
            terminal.warn(&format!("Warning: the plot is SVG, but {name} does not end in .svg."));
        }
        Ok(PlotFile(file))
    }

    pub fn write(&self, plot: &Plot) -> Outcome {
        let undrawn = |error| Failure::new(UNFINISHED, format!("cannot draw the plot: {error}"));
        self.0.write(plot.svg().map_err(undrawn)?.as_bytes())
    }
}

impl Plot {
    /// One report's speed-up, beside that of independent counts.
    pub fn of(report: &Report) -> Plot {
        let control = report.results.iter().filter_map(|row| {
            Some((row.threads() as f64, [row.control_efficiency? * row.threads() as f64; 3]))
        });
        let control = Series {
            label: "independent counts".into(),
            points: control.collect(),
            cores: None,
            caption: Vec::new(),
        };
        let name = report.label.as_ref().or(report.machine.cpu_model.as_ref());
        let name = name.map_or("Speed-up", String::as_str);
        let workload = &report.workload;
        let one_count = Series::new("one count", report, |row| row.speedup);
        Plot {
            title: format!(
                "{name}: {} with {}, N = {}{}",
                workload.engine,
                workload.simd,
                workload.n,
                if report.incomplete { " (incomplete)" } else { "" }
            ),
            score_unit: None,
            series: vec![
                Series { caption: caption(report.label.as_deref(), report), ..one_count },
                control,
            ],
        }
    }

    /// Each report's caption, after a stroke of its colour.
    fn draw_captions(&self, area: &DrawingArea<SVGBackend, Shift>) -> Result<(), Box<dyn Error>> {
        let mut top = 0;
        for (series, colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            for (number, line) in series.caption.iter().enumerate() {
                if number == 0 {
                    area.draw(&PathElement::new(
                        [(30, top + 7), (50, top + 7)],
                        colour.stroke_width(3),
                    ))?;
                }
                area.draw(&Text::new(line.as_str(), (60, top), ("sans-serif", 17)))?;
                top += LINE_HEIGHT as i32;
            }
        }
        Ok(())
    }

    fn svg(&self) -> Result<String, Box<dyn Error>> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (fewest, most) = points().fold((f64::MAX, 0.0f64), |(fewest, most), point| {
            (fewest.min(point.0), most.max(point.0))
        });
        let is_speedup = self.score_unit.is_none();
        let measure = match self.score_unit {
            Some(unit) => format!("score ({unit})"),
            None => "speed-up (times the speed of one thread)".into(),
        };
        let is_wide = most > WIDE * fewest;
        let ideal = Vec::from_iter(
            [if is_wide { fewest } else { 0.0 }, most].into_iter().filter(|_| is_speedup),
        );
        let [across, up] = match (is_wide, is_speedup) {
            (false, _) => [Scale::Linear(1.0), Scale::Linear(0.0)],
            (true, true) => [Scale::Doublings; 2],
            (true, false) => [Scale::Doublings, Scale::Decades],
        };
        let across = Axis::over([fewest, most].into_iter(), across);
        let up = Axis::over(points().flat_map(|point| point.1).chain(ideal.clone()), up);
        let [threads_title, measure] = [across.title("worker threads"), up.title(&measure)];
        let lines: usize = self.series.iter().map(|series| series.caption.len()).sum();
        let (floor, title) = (up.range.start, printable(&self.title));

        let mut svg = String::new();
        {
            let size = (CHART.0, CHART.1 + LINE_HEIGHT * (lines as u32 + 1));
            let whole = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            whole.fill(&WHITE)?;
            let (area, below) = whole.split_vertically(CHART.1);
            self.draw_captions(&below)?;
            let mut chart = ChartBuilder::on(&area)
                .caption(
                    &title,
                    ("sans-serif", (1600 / format::width(&title).max(1) as u32).clamp(10, 20)),
                )
                .margin(20)
                .x_label_area_size(45)
                .y_label_area_size(95)
                .build_cartesian_2d(across, up)?;
            chart
                .configure_mesh()
                .light_line_style(TRANSPARENT)
                .bold_line_style(BLACK.mix(0.1))
                .label_style(("sans-serif", 15))
                .x_desc(threads_title)
                .y_desc(measure)
                .draw()?;
            let key = |style: ShapeStyle| {
                move |(x, y): (i32, i32)| PathElement::new([(x, y), (x + 20, y)], style)
            };
            if is_speedup {
                let line = LineSeries::new(
                    ideal.iter().map(|&threads| (threads, threads)),
                    GREY.stroke_width(1),
                );
                chart.draw_series(line)?.label("ideal").legend(key(GREY.stroke_width(1)));
            }
            for (number, (Series { label, points, cores, .. }, colour)) in
                self.series.iter().zip(COLOURS.iter().cycle()).enumerate()
            {
                let (style, middles) = (
                    // A later line may lie right on the first.
                    colour.stroke_width(if number == 0 { 4 } else { 2 }),
                    points.iter().map(|&(threads, [value, ..])| (threads, value)),
                );
                chart
                    .draw_series(LineSeries::new(middles.clone(), style))?
                    .label(label)
                    .legend(key(style));
                chart.draw_series(middles.map(|point| Circle::new(point, 3, colour.filled())))?;
                let bars = points.iter().filter(|(_, [_, low, high])| low < high);
                chart.draw_series(bars.flat_map(|&(threads, [_, low, high])| {
                    [low, high].map(|end| {
                        EmptyElement::at((threads, end))
                            + PathElement::new([(-5, 0), (5, 0)], colour)
                    })
                }))?;
                chart.draw_series(points.iter().map(|&(threads, [_, low, high])| {
                    PathElement::new([(threads, low), (threads, high)], colour)
                }))?;
                if let Some(cores) = cores.filter(|cores| (fewest..=most).contains(cores)) {
                    let top = chart.y_range().end;
                    chart.draw_series(DashedLineSeries::new(
                        [(cores, floor), (cores, top)],
                        4,
                        4,
                        colour.mix(0.6).into(),
                    ))?;
                    let font = ("sans-serif", 14)
                        .into_font()
                        .color(colour)
                        .pos(Pos::new(HPos::Right, VPos::Bottom));
                    let text = Text::new(
                        format::plural(cores as usize, "core"),
                        (-5, -6 - 16 * number as i32),
                        font,
                    );
                    chart.draw_series([EmptyElement::at((cores, floor)) + text])?;
                }
            }
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .label_font(("sans-serif", 15))
                .background_style(WHITE.mix(0.85))
                .draw()?;
            whole.present()?;
        }
        Ok(svg)
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Timing, Workload};
    use super::*;

    #[test]
    fn every_row_of_a_server_and_of_a_laptop_is_drawn() {
        for (name, report) in
            [("server", super::super::mock::server()), ("laptop", super::super::mock::laptop())]
        {
            let svg = Plot::of(&report).svg().unwrap();
            assert_eq!(svg.matches("<circle").count(), 2 * report.results.len());
            let (cpu, date) =
                (report.machine.cpu_model.as_ref().unwrap(), report.date.as_ref().unwrap());
            for text in [cpu, &date[..10], " on 1 thread, ", "threads, log scale", "N = "] {
                assert!(svg.contains(text), "{text}");
            }
            // To look at them, name a directory in this variable.
            if let Some(directory) = std::env::var_os("QUEENS_PLOTS") {
                let json = serde_json::to_string(&report).unwrap();
                std::fs::write(PathBuf::from(&directory).join(name).with_extension("json"), json)
                    .unwrap();
                let path = PathBuf::from(directory).join(name);
                std::fs::write(path.with_extension("svg"), svg).unwrap();
                std::fs::write(path.with_extension("txt"), report.table()).unwrap();
            }
        }
    }

    #[test]
    fn a_large_machine_gets_logarithmic_axes_and_a_mark_at_its_cores() {
        let threads = [1, 2, 4, 8, 16, 32, 64, 96, 128, 192];
        let timing = |seconds| Timing { seconds, busy: vec![1.0], control: 1.0 };
        let timings = threads
            .map(|count| [0.004, 0.006].map(|wait| timing(wait + 1.0 / count as f64)).to_vec());
        let workload = Workload {
            n: 19,
            engine: "backtrack".into(),
            simd: "avx512".into(),
            ..Workload::default()
        };
        let rows = Row::all(&workload, &threads, &timings, 192);
        let machine = crate::cli::benchmarking::machine::Description {
            allowed_cores: Some(96),
            cpu_model: Some("A<B> & \u{7}".into()),
            ..Default::default()
        };
        let svg = Plot::of(&Report::new(machine, workload, rows)).svg().unwrap();
        assert_eq!(svg.matches("<circle").count(), 2 * threads.len());
        for text in
            ["ideal", "96 cores", "A&lt;B&gt; &amp; \\u{7}: backtrack with avx512", "\n128\n"]
        {
            assert!(svg.contains(text), "{text}");
        }
    }
}
