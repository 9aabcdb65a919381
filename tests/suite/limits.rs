//! Input that is deep or that multiplies is refused by the name of a limit, and input that is only long is not.

use warpcheck::{ErrorKind, stack_size};
use warpcheck_mlir::{Limits, Module, Options};

fn lower(text: String) -> warpcheck_ir::Result<()> {
    let thread = std::thread::Builder::new().stack_size(stack_size(Limits::default().nesting));
    let limits = Limits { lowered_size: 1 << 16, ..Limits::default() };
    let options = Options { function: Some("main".into()), ..Options::default() };
    thread.spawn(move || Module::parse_within(&text, limits)?.lower(&options).map(drop)).unwrap().join().unwrap()
}

fn main_of(body: String) -> String {
    format!("func.func @main(%c: i1, %i: index, %n: i32) {{\n{body}\nreturn\n}}")
}

fn each(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|n| line(n, n + 1) + "\n").collect()
}

#[test]
fn deep_or_multiplying_input_names_its_limit() {
    let nest = |open: &str, inside: &str, close: &str| [&open.repeat(5000), inside, &close.repeat(5000)].concat();
    let apply = |expression: String| main_of(format!("%x = affine.apply affine_map<(d) -> ({expression})>(%i)"));
    let calls = |count, body: &str| {
        let chain =
            each(count, |n, next| format!("func.func @f{n}() {{\n{}return\n}}", body.replace('N', &next.to_string())));
        main_of("call @f0() : () -> ()".into()) + &chain + &format!("func.func @f{count}() {{\nreturn\n}}")
    };
    let aliases = |count, line: fn(usize, usize) -> String| format!("!t0 = i32\n{}", each(count, line));
    let cases = [
        (main_of(nest("scf.if %c {\n", "", "}\n")), "nesting"),
        (main_of(format!("%x = ub.poison : {}", nest("!llvm.array<1 x ", "i8", ">"))), "nesting"),
        (main_of(format!("%x = arith.constant {{a = {}}} 1 : i8", nest("[", "", "]"))), "nesting"),
        (apply(nest("(", "d", ")")), "nesting"),
        (apply(nest("d + ", "d", "")), "nesting"),
        (calls(5000, "call @fN() : () -> ()\n"), "nesting"),
        (calls(40, "call @fN() : () -> ()\ncall @fN() : () -> ()\n"), "lowered-size"),
        (aliases(5000, |n, next| format!("!t{next} = complex<!t{n}>")), "nesting"),
        (aliases(60, |n, next| format!("!t{next} = !llvm.struct<(!t{n}, !t{n})>")), "nesting"),
        (main_of("%x = ub.poison : !llvm.array<4000000000 x i8>".into()), "vector-size"),
    ];
    for (number, (text, limit)) in cases.into_iter().enumerate() {
        let error = lower(text).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Unsupported, "case {number}: {error}");
        assert!(error.hints.concat().contains(&format!("--max-{limit}")), "case {number}: {error}");
    }
}

#[test]
fn long_chains_of_blocks_do_not_nest() {
    let guarded = |n, next| {
        format!("cf.cond_br %c, ^then{n}, ^b{next}\n^then{n}:\nvector.print %n : i32\ncf.br ^b{next}\n^b{next}:")
    };
    lower(main_of(each(2000, guarded))).unwrap();
    let cases = each(300, |n, _| format!(", {n}: ^case{n}"));
    let arms = each(300, |n, _| format!("^case{n}:\nvector.print %n : i32\ncf.br ^end"));
    lower(main_of(format!("cf.switch %n : i32, [default: ^end{cases}]\n{arms}^end:"))).unwrap();
}
