//! Draws speed-up against the ideal line.

use std::error::Error;

use plotters::prelude::*;

use super::report::Report;

/// The picture, as SVG.
pub fn speedup(report: &Report) -> Result<String, Box<dyn Error>> {
    const MEASURED: RGBColor = RGBColor(0x1f, 0x6f, 0xb4);
    const IDEAL: RGBColor = RGBColor(0x99, 0x99, 0x99);
    let points: Vec<(i32, f64)> =
        report.results.iter().map(|row| (row.parameters.threads as i32, row.speedup)).collect();
    let most = points.iter().map(|&(threads, _)| threads).max().unwrap_or(1);
    let highest = points.iter().map(|&(_, speedup)| speedup).fold(f64::from(most), f64::max);
    let workload = &report.workload;
    let title = format!(
        "{}: {}, N = {}",
        report.machine.cpu_model.as_deref().unwrap_or("Speed-up"),
        workload.engine,
        workload.n
    );

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (720, 480)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(title, ("sans-serif", 20))
            .margin(20)
            .x_label_area_size(45)
            .y_label_area_size(55)
            .build_cartesian_2d(0..most + (most / 32).max(1), 0.0..highest * 1.05)?;
        chart
            .configure_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.1))
            .label_style(("sans-serif", 15))
            .x_desc("threads")
            .y_desc("speed-up")
            .draw()?;
        let lines = [
            ("ideal", IDEAL, vec![(0, 0.0), (most, f64::from(most))]),
            ("measured", MEASURED, points.clone()),
        ];
        for (label, colour, line) in lines {
            let style = colour.stroke_width(2);
            chart
                .draw_series(LineSeries::new(line, style))?
                .label(label)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        chart.draw_series(points.iter().map(|&point| Circle::new(point, 4, MEASURED.filled())))?;
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 15))
            .background_style(WHITE)
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}

#[cfg(test)]
mod tests {
    use super::super::report::{Row, Timing, Workload};
    use super::*;

    #[test]
    fn a_large_machine_gets_a_point_for_each_row() {
        let threads = [1, 2, 4, 8, 16, 32, 64, 128];
        let timings = threads
            .map(|count| vec![Timing { seconds: 0.004 + 1.0 / count as f64, busy: vec![1.0] }]);
        let workload = Workload { n: 19, engine: "backtrack".into(), ..Workload::default() };
        let rows = Row::all(&workload, &threads, &timings, 128);
        let svg = speedup(&Report::new(queens::internal::Machine::detect(), 128, workload, rows))
            .unwrap();
        assert_eq!(svg.matches("<circle").count(), threads.len());
        assert!(svg.contains("ideal") && svg.trim_end().ends_with("</svg>"));
    }
}
