use crate::{Sandbox, run};

#[test]
fn json_has_the_shape_of_a_hyperfine_parameter_scan() {
    let json = run("scale 11 --threads 1,2-3 --runs 2 --pin --format json").json();
    assert_eq!(
        (&json["workload"]["count"], &json["workload"]["engine"]),
        (&"2680".into(), &"backtrack".into())
    );
    let results = json["results"].as_array().unwrap();
    assert_eq!(
        results
            .iter()
            .map(|row| row["parameters"]["threads"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        [1, 2, 3]
    );
    for row in results {
        assert_eq!(row["times"].as_array().unwrap().len(), 2);
        assert!(
            ["mean", "stddev", "median", "speedup", "efficiency"]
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
    assert!(table.contains("version 2: parity, N = 10") && table.contains("speed-up"), "{table}");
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
