//! The forms of a file that `oeis --check` reads.

use crate::Sandbox;

const TOTALS: [u32; 13] = [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200];
const CLASSES: [u32; 13] = [1, 1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787];

/// Some terms, from a(0), in every form.
fn forms(terms: &[String]) -> Vec<String> {
    let table = |header: &str, row: &dyn Fn(usize, &str) -> String| {
        let rows = terms.iter().enumerate().map(|(n, term)| row(n, term) + "\n");
        format!("{header}{}", rows.collect::<String>())
    };
    let grouped = |term: &str, mark: &str| match term.len() {
        4.. => [&term[..term.len() - 3], &term[term.len() - 3..]].join(mark),
        _ => term.into(),
    };
    vec![
        table("# A000170\n", &|n, term| format!("{n} {term}")),
        table("", &|n, term| format!("{n}\t{}", grouped(term, " "))),
        table("sep=;\nn;solutions;note\n", &|n, term| format!("{n};{};", grouped(term, "."))),
        table(",n,count\n", &|n, term| format!("{},{n},\"{}\"", n + 7, grouped(term, ","))),
        table("| N | Unique | Total | 2 |\n|--|--|--|--|\n", &|n, term| {
            format!("| {n} | {} | **{term}** | 1 |", CLASSES[n])
        }),
        table(" N:   Total  Unique  Time\n", &|n, term| match n % 3 {
            0 => format!("{n:2}:{term:>8}{:14}", 0.5),
            _ => format!("{n:2}:{term:>8}{:8}{:6}", CLASSES[n], 0.5),
        }),
        terms.join(", "),
        table("", &|_, term| if term.is_empty() { "?".into() } else { term.into() }),
        format!(
            "%I A000170\n%S A000170 {},\n%T A000170 {}\n%O A000170 0,5",
            terms[..6].join(","),
            terms[6..].join(",")
        ),
    ]
}

#[test]
fn every_form_reads_the_same_and_no_changed_or_missing_term_passes() {
    let habits: [fn(&str) -> String; 4] = [
        |text| text.into(),
        |text| format!("Results of my solver\n\n{text}\n\nThat is all.\n"),
        |text| format!("```\n{text}\n```\n"),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ];
    let sandbox = Sandbox::new();
    let check = |text: &str| sandbox.feed("oeis --check - --to 12 -t 1", text);
    let right = TOTALS.map(|term| term.to_string());
    let b_file: String =
        TOTALS.iter().enumerate().map(|(n, term)| format!("{n} {term}\n")).collect();
    let mut random = oorandom::Rand32::new(5);
    for (form, clean) in forms(&right).iter().enumerate() {
        for (number, habit) in habits.iter().enumerate() {
            let run = check(&habit(clean));
            assert!(
                run.out == b_file && run.code == 0 && run.err.contains(" 13 terms of A000170"),
                "{}\n{run:?}",
                habit(clean)
            );
            // The first term is the one most easily taken for a title.
            let place = if number == 0 { 0 } else { random.rand_range(0..13) as usize };
            for slip in [(TOTALS[place] + 2).to_string(), "".into(), "1O".into()] {
                let mut terms = right.clone();
                terms[place] = slip;
                let text = habit(&forms(&terms)[form]);
                let run = check(&text);
                let is_told = run.code != 0 || !run.err.contains(" 13 terms of A000170");
                assert!(is_told && run.out != b_file, "{text}\n{run:?}");
            }
        }
    }
}

#[test]
fn a_verdict_says_what_was_checked() {
    let check =
        |flags: &str, file: &str| Sandbox::new().feed(&format!("oeis --check -{flags}"), file);
    let some = check("", "Run\n\nn,total,unique\n8,92,12\n9,n/a,46\n");
    for told in [
        "line 1 (\"Run\")",
        "column 2, \"total\"",
        "9 (the file has no value)",
        "leaves 1 unchecked",
    ] {
        assert!(some.err.contains(told), "{told}: {some:?}");
    }
    check(" --column 2", "n,total,unique\n8,,92\n").fails(1, "no term");
    assert_eq!(check(" A002562", "n,total,unique\n8,92,12\n").ok(), "8 12\n");
    assert_eq!(check("", "n,fundamental\n8,12\n").ok(), "8 12\n");
    assert_eq!(check(" --from 8", "92\n352\n").ok(), "8 92\n9 352\n");
    assert!(check("", "1, 0, 0, 2, 10").ok().ends_with("5 10\n"));
}

/// A table of N = `first` to 12 with its columns in random order, among times and other counts.
/// `terms` are the columns to check.
fn dressed(first: usize, terms: &[Vec<String>], random: &mut oorandom::Rand32) -> String {
    let mut pick = |choices: usize| random.rand_range(0..choices as u32) as usize;
    let sizes = || first..=12;
    let mut columns: Vec<Vec<String>> = terms.iter().map(|terms| terms[first..].to_vec()).collect();
    columns.push(sizes().map(|n| n.to_string()).collect());
    let others: [&dyn Fn(usize) -> String; 4] = [
        &|n| (n - first).to_string(),
        &|n| format!("{:.3}", f64::from(TOTALS[n]) / 9000.0),
        &|n| (TOTALS[n] * 7 + 3 * n as u32 + 5).to_string(),
        &|n| (TOTALS[n] / 700).to_string(),
    ];
    columns.extend(others.iter().filter(|_| pick(2) == 0).map(|cell| sizes().map(cell).collect()));
    (1..columns.len()).for_each(|place| columns.swap(place, pick(place + 1)));

    let separator = [",", ";", "\t", " | ", "   "][pick(5)];
    let headings = ["n", "count", "total", "time", "got", "unique", "size"];
    let mut text =
        ["", "AMD Ryzen 5 3600\n", "<!--\n13 1\n-->\n", "# 8 queens\n"][pick(4)].to_owned();
    if pick(3) > 0 {
        text += &columns.iter().map(|_| headings[pick(7)]).collect::<Vec<_>>().join(separator);
        text += "\n";
    }
    for row in 0..=12 - first {
        text += &columns.iter().map(|column| &*column[row]).collect::<Vec<_>>().join(separator);
        text += "\n";
    }
    text + ["", "Total: 18104\n", "\nTook 3 s on 8 threads\n"][pick(3)]
}

#[test]
fn the_values_show_which_columns_are_terms_and_a_spoiled_one_never_passes() {
    let sandbox = Sandbox::new();
    let check = |text: &str| sandbox.feed("oeis --check - --to 12 -t 1", text);
    let mut random = oorandom::Rand32::new(7);
    for case in 0..60 {
        let first = 1 + case % 6;
        let texts = |terms: [u32; 13]| terms.map(|term| term.to_string()).to_vec();
        let mut terms = vec![texts(TOTALS), texts([TOTALS, CLASSES][case % 2])];
        terms.truncate(1 + case % 5 % 2);
        let b_file: String = (first..=12).map(|n| format!("{n} {}\n", TOTALS[n])).collect();
        let text = dressed(first, &terms, &mut random);
        let run = check(&text);
        assert!(run.code == 0 && run.out == b_file, "{text}\n{run:?}");

        // One term is wrong, or as after an overflow all from it on.
        let from = random.rand_range(9..13) as usize;
        let spoiled = terms.last_mut().unwrap();
        for term in &mut spoiled[from..=if case % 3 == 0 { 12 } else { from }] {
            *term = format!("{}{term}1", if case % 4 == 0 { "-" } else { "" });
        }
        let text = dressed(first, &terms, &mut random);
        let run = check(&text);
        assert!(run.code == 3 && run.err.contains(&format!("a({from}) is")), "{text}\n{run:?}");
    }
}

#[test]
fn sentences_remarks_and_numbers_as_headings_are_read() {
    let check = |file: &str| Sandbox::new().feed("oeis --check -", file);
    for file in [
        "Q(11) = 2680\nQ(12) = 14,200\n",
        "N=11: 2680 solutions\nTime: 3 ms\nN=12: 14200 solutions\nTime: 9 ms\n",
        "n=11, count=2680, time=0.1s\nn=12, count=14200, time=0.4s\n",
        "11 2680 (slow)\n12 14200 new, and took 3 s\n",
        "| n | |\n|-|-|\n| 11x11 | 2680 |\n| 12x12 | 14200 (new) |\n",
        "N,1,2,4\n11,2680,2680,2680\n12,14200,14200,14200\n",
        "      1      2      4\n11 2680   2680   2680\n12 14200  14200  14200\n",
        "n,threads,count\n12,1,14200\n12,2,14200\n11,1,2680\n",
        "N  found\n11   2 680\n12  14 200\n",
    ] {
        assert_eq!(check(file).ok(), "11 2680\n12 14200\n", "{file}");
        let wrong = check(&file.replacen("680", "681", 1));
        assert!(wrong.code == 3 && wrong.err.contains("a(11) is 2680"), "{file}\n{wrong:?}");
    }
    for (file, cause) in [
        ("n,nodes\n4,17\n5,73\n6,31\n", "like no sequence"),
        ("6 0\n7 0\n8 0\n", "like no sequence"),
        ("n,expected,got\n7,40,20\n8,92,46\n9,352,176\n", "pick one of 2-3"),
        ("10,724\n11,2,680\n", "between thousands"),
    ] {
        check(file).fails(2, cause);
    }
}
