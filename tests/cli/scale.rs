use crate::{Sandbox, run};

#[test]
fn json_has_the_shape_of_a_hyperfine_parameter_scan() {
    let json = run("scale 11 --threads 1,2-3 --runs 2 --pin --format json").json();
    assert_eq!(
        (&json["workload"]["count"], &json["workload"]["engine"]),
        (&"2680".into(), &"backtrack".into())
    );
    assert!(json["compiler"].as_str().unwrap().starts_with("rustc 1.") && json["date"].is_string());
    let results = json["results"].as_array().unwrap();
    assert_eq!(
        results
            .iter()
            .map(|row| row["parameters"]["threads"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        [1, 2, 3]
    );
    for row in results {
        assert!(
            row["command"]
                .as_str()
                .unwrap()
                .ends_with(&format!("--simd {}", json["workload"]["simd"].as_str().unwrap()))
        );
        assert_eq!(row["control_times"].as_array().unwrap().len(), 2);
        assert_eq!(row["times"].as_array().unwrap().len(), 2);
        assert!(
            [
                "mean",
                "stddev",
                "median",
                "speedup",
                "efficiency",
                "score",
                "control_efficiency",
                "efficiency_vs_control"
            ]
            .iter()
            .all(|field| row[field].is_f64()),
            "{row}"
        );
    }
}

#[test]
fn the_table_the_csv_and_the_plot_describe_the_run() {
    let sandbox = Sandbox::new();
    let table = sandbox.run("scale 10 --threads 1,2 --runs 1 --engine parity --plot p.svg").ok();
    assert!(table.contains("version 3: parity, N = 10") && table.contains("speed-up"), "{table}");
    assert!(table.contains(" on 1 thread") && !table.contains('±'), "{table}");
    assert!(sandbox.run("scale 8 --runs 1 --plot p.png").err.contains("does not end in .svg"));
    assert!(sandbox.read("p.svg").starts_with(b"<svg"));
    let csv = sandbox.run("scale 10 --threads 1,2 --runs 1 --format csv").ok();
    assert_eq!(
        csv.lines().map(|line| line.split(',').next().unwrap()).collect::<Vec<_>>(),
        ["threads", "1", "2"]
    );
}

#[test]
fn bad_input_is_refused_before_any_counting() {
    run("scale 28 --threads 0,1").fails(2, "1 to 4096");
    run("scale 28 --threads 8-6").fails(2, "reversed");
    run("scale 28 --runs 0").fails(2, "--runs");
    run("scale 28 --plot absent/plot.svg").fails(2, "cannot be written");
}

#[test]
fn the_work_behind_a_score_does_not_depend_on_the_machine() {
    let steps = |flags| {
        run(&format!("scale 13 --runs 1 --format json {flags}")).json()["workload"]["steps"]
            .as_f64()
            .unwrap()
    };
    assert!((steps("-t 1 --simd portable") / steps("-t 40") - 1.0).abs() < 0.01);
}

const RELEASED: &str = include_str!("../fixtures/scale-0.1.json");
const CURRENT: &str = include_str!("../fixtures/scale-0.2.json");

/// A report with all its times multiplied.
fn slowed(report: &str, factor: f64, change: impl Fn(&mut serde_json::Value)) -> String {
    let mut json: serde_json::Value = serde_json::from_str(report).unwrap();
    for row in json["results"].as_array_mut().unwrap() {
        let times =
            row["times"].as_array().unwrap().iter().map(|time| time.as_f64().unwrap() * factor);
        row["times"] = times.collect();
        row["median"] = (row["median"].as_f64().unwrap() * factor).into();
    }
    change(&mut json);
    json.to_string()
}

#[test]
fn compare_gives_ratios_of_speed_where_workloads_compare() {
    let sandbox = Sandbox::new();
    sandbox.write("old", RELEASED);
    sandbox.write("new", CURRENT);
    sandbox.write("slow", format!("\u{feff}{}\r\n", slowed(RELEASED, 2.0, |_| ())));
    sandbox.write(
        "larger",
        slowed(CURRENT, 2.0, |json| {
            json["workload"]["n"] = 17.into();
            json["workload"]["steps"] = (json["workload"]["steps"].as_f64().unwrap() * 8.0).into();
        }),
    );
    sandbox
        .write("parity", slowed(CURRENT, 1.0, |json| json["workload"]["engine"] = "parity".into()));
    let second = |files: &str| {
        sandbox.run(&format!("compare {files} --format json")).json()["reports"][1].take()
    };
    for (files, ratio) in [("old slow", 0.5), ("new larger", 4.0)] {
        let figure = &second(files)["all_threads"];
        assert!((figure["ratio"].as_f64().unwrap() - ratio).abs() < 1e-9, "{figure}");
        assert!(figure["uncertainty"].as_f64().unwrap() > 0.0);
    }
    sandbox.write("latest", include_str!("../fixtures/scale-0.3.json"));
    assert_eq!(second("latest latest")["all_threads"]["ratio"], 1.0);
    sandbox.write("labelled", include_str!("../fixtures/scale-0.4.json"));
    assert_eq!(second("latest labelled")["label"], "two cores");
    sandbox.write("newest", include_str!("../fixtures/scale-0.5.json"));
    assert!(second("labelled newest")["all_threads"]["ratio"].is_f64());
    assert_eq!(second("new latest")["mismatch"], "their workload versions differ");
    assert!(second("old new")["results"][0]["ratio"].is_f64());
    for (files, cause) in
        [("old larger", "too old to have a score"), ("new parity", "engines differ")]
    {
        assert!(second(files)["results"][0]["ratio"].is_null());
        assert!(sandbox.run(&format!("compare {files} -q")).err.contains(cause));
    }
    assert!(sandbox.run("compare new larger --plot both.svg").ok().contains("4.00 ±"));
    assert!(String::from_utf8(sandbox.read("both.svg")).unwrap().contains("larger: "));
}

#[test]
fn compare_refuses_what_is_no_report_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    let faulty = [
        String::new(),
        "threads,median\n1,2\n".into(),
        run("8 --format json").ok(),
        CURRENT[..200].into(),
        slowed(CURRENT, 0.0, |_| ()),
        slowed(CURRENT, 1.0, |json| json["results"] = serde_json::json!([])),
        slowed(CURRENT, 1.0, |json| json["results"][0]["parameters"]["threads"] = 0.into()),
    ];
    for file in faulty {
        sandbox.write("bad", file);
        sandbox.run("compare bad").fails(2, "bad: this is not a report");
    }
    sandbox.write(
        "a&b",
        slowed(CURRENT, 1.0, |json| json["machine"]["cpu_model"] = "<b>\u{1b}[2J".into()),
    );
    assert!(!sandbox.run("compare a&b --plot p.svg").ok().contains('\u{1b}'));
    assert!(String::from_utf8(sandbox.read("p.svg")).unwrap().contains("a&amp;b: &lt;b&gt;"));
    sandbox.run("compare a&b --plot ./a&b").fails(2, "not an SVG");
}

#[test]
fn a_plot_replaces_only_a_picture() {
    let sandbox = Sandbox::new();
    let report = include_bytes!("../fixtures/scale-0.3.json");
    sandbox.write("a.json", report);
    sandbox.write("b.json", report);
    sandbox.write("notes.svg", "Use <svg> here");
    sandbox.run("compare --plot a.json b.json").fails(2, "a.json: this file is not an SVG");
    sandbox.run("scale 32 --engine backtrack --plot notes.svg").fails(2, "not an SVG");
    assert!(sandbox.read("a.json") == report && sandbox.read("notes.svg") == b"Use <svg> here");

    sandbox.write("old.svg", "<?xml version=\"1.0\"?>\n<!-- drawn -->\n<svg/>");
    sandbox.write("empty.svg", "");
    for plot in ["old.svg", "empty.svg", "new.svg", "new.svg"] {
        sandbox.run(&format!("compare --plot {plot} a.json b.json")).ok();
        assert!(sandbox.read(plot).starts_with(b"<svg"));
    }
}

#[test]
fn a_report_is_saved_beside_the_table_and_keeps_its_label() {
    let sandbox = Sandbox::new();
    let scale = |flags: &str| sandbox.run(&format!("scale 10 -t 1 --runs 1 {flags}"));
    assert!(scale("--save a.json --label <cool&quiet>").ok().contains("<cool&quiet>"));
    sandbox.write("b.json", RELEASED);
    scale("--save b.json --label stock").ok();
    let table = sandbox.run("compare a.json b.json --plot p.svg").ok();
    assert!(table.contains("<cool&quiet> (a.json)") && table.contains("stock  "), "{table}");
    let plot = String::from_utf8(sandbox.read("p.svg")).unwrap();
    for text in ["&lt;cool&amp;quiet&gt;", "stock", "millions of queens placed a second"] {
        assert!(plot.contains(text), "{text}");
    }
    let renamed = sandbox.run("compare a.json b.json --label x --label y --format json").json();
    assert_eq!(renamed["reports"][1]["label"], "y");
    sandbox.run("compare a.json b.json --label x").fails(2, "a --label for each");

    sandbox.write("board.json", r#"{"n": 8}"#);
    for file in ["p.svg", "board.json"] {
        let before = sandbox.read(file);
        scale(&format!("--save {file}")).fails(2, "not one report");
        assert_eq!(sandbox.read(file), before);
    }
    scale("--save new --plot ./new").fails(2, "the same file");
}
