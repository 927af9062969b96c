//! Makes a function in Machine IR out of any bytes: an entry, a loop and an exit, filled from `idioms.txt`.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use rllc::mir::Module;
use rllc::passes::{self, Pipeline, Stage, Unrepairable};
use rllc::target::Release;

static IDIOMS: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("idioms.txt").lines().filter(|line| !line.starts_with('#')).collect());
const PROCESSORS: [&str; 9] =
    ["gfx803", "gfx900", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1150"];
const CONSTANTS: [&str; 8] = ["0", "-1", "7", "64", "65", "1000", "1056964608", "1092616192"];
const CLASSES: [(char, &str, &str); 9] = [
    ('O', "vreg_192_align2", "$vgpr8_vgpr9_vgpr10_vgpr11_vgpr12_vgpr13"),
    ('s', "sgpr_32", "$sgpr{0|4|6|16|17}"),
    ('S', "sgpr_128", "$sgpr8_sgpr9_sgpr10_sgpr11"),
    ('m', "sreg_64", "$sgpr12_sgpr13"),
    ('v', "vgpr_32", "$vgpr0"),
    ('W', "vreg_64_align2", "$vgpr2_vgpr3"),
    ('V', "vreg_128_align2", "$vgpr4_vgpr5_vgpr6_vgpr7"),
    ('a', "agpr_32", "$agpr0"),
    ('A', "areg_128_align2", "$agpr4_agpr5_agpr6_agpr7"),
];
const SIGNATURE: &str = "define {amdgpu_kernel|amdgpu_kernel|amdgpu_kernel||internal|private|amdgpu_gfx} void @f({i32|i32 inreg|i32 inreg %m, i32|<16 x i32> inreg %m, i32 inreg} %n) #0{||||||| prologue i8 1}";
const ATTRIBUTES: &str = r#"{||||||||optnone|strictfp|"target-features"="+dumpcode,+wavefrontsize64"} {|"amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr"} {|"amdgpu-num-vgpr"="{4|6|8|10|14|16|28|40|100}"|"amdgpu-num-vgpr"="12"|"amdgpu-waves-per-eu"="{2|8}"} {||"amdgpu-agpr-alloc"="{0|4}"}"#;

const LOOP_END: &str = "{S_CBRANCH_SCC1 %bb.1, implicit undef $scc|S_CBRANCH_SCC1 %bb.1, implicit undef $scc|\
    S_CBRANCH_SCC1 %bb.1, implicit undef $scc|SI_LOOP <m>, %bb.1, implicit-def $exec~|\
    $exec = S_XOR_B64_term $exec, <m>, implicit-def $scc ; SI_WATERFALL_LOOP %bb.1~}";

pub struct Program {
    release: Release,
    processor: &'static str,
    text: String,
    is_legal: bool,
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "# LLVM {}, {}\n{}", self.release.0, self.processor, self.text)
    }
}

impl Program {
    pub fn pipeline(&self) -> (Pipeline, Module) {
        // The masks have 64 bits, which matters only to SDWA.
        let features = if self.processor == "gfx1030" { "+wavefrontsize64" } else { "" };
        let pipeline = Pipeline::new(passes::all().collect(), self.release, self.processor, features);
        (pipeline, Module::parse(&self.text).unwrap_or_else(|error| panic!("{error}\n{self}")))
    }

    /// Runs every pass, with each rewrite checked.
    pub fn verify(&self) -> Result<(), Unrepairable> {
        let (mut pipeline, mut module) = self.pipeline();
        (pipeline.verifies, pipeline.is_strict) = (true, true);
        STAGES
            .into_iter()
            .take(if self.is_legal { 4 } else { 1 })
            .try_for_each(|stage| pipeline.run(stage, &mut module).map(drop))
    }
}

pub const STAGES: [Stage; 4] = [Stage::Raw, Stage::Selected, Stage::BeforeSdwa, Stage::LateSsa];

#[derive(Default)]
struct Writer<'a> {
    choices: &'a [u8],
    /// By kind, the latest last.
    values: HashMap<char, Vec<usize>>,
    count: usize,
    code: String,
    ir: String,
}

pub fn generate(choices: &[u8]) -> Program {
    let mut writer = Writer { choices, ..Writer::default() };
    let (release, processor) =
        (Release(22 - writer.below(11).min(8) as u32), PROCESSORS[writer.below(PROCESSORS.len())]);
    let [signature, attributes, selected] =
        [SIGNATURE, ATTRIBUTES, "{false|false|false|true}"].map(|it| writer.expand(it));
    // A few idioms that recur meet each other more often than many would.
    let legal: Vec<_> =
        IDIOMS.iter().filter(|idiom| !(idiom.contains("_sdwa") && processor.starts_with("gfx11"))).collect();
    let idioms: Vec<_> = (0..1 + writer.below(6)).map(|_| *legal[writer.below(legal.len())]).collect();

    let is_guarded = writer.below(4) == 3;
    writer.code +=
        if is_guarded { "  bb.0:\n    successors: %bb.1, %bb.2\n" } else { "  bb.0:\n    successors: %bb.1\n" };
    CLASSES.iter().for_each(|(kind, _, argument)| writer.add(&format!("{kind} = COPY {argument}")));
    writer.values.insert('@', vec![writer.count]);
    writer.fill(&idioms);
    if is_guarded {
        writer.add("{m = SI_IF <m>, %bb.2, implicit-def $exec~|S_CBRANCH_SCC1 %bb.2, implicit undef $scc}");
    }
    let at_entry = writer.values.clone();
    writer.code += "  bb.1:\n    successors: %bb.1, %bb.2\n";
    let carried = writer.expand("{|v|A|V|vvvv|sv|AV}");
    carried
        .chars()
        .enumerate()
        .for_each(|(at, kind)| writer.add(&format!("{kind} = PHI <{kind}@>, %bb.0, %next{at}, %bb.1")));
    if carried == "vvvv" {
        writer.gather();
    }
    writer.fill(&idioms);
    for (at, kind) in carried.chars().enumerate() {
        let source = if carried == "vvvv" { format!("<A^>.sub{at}") } else { format!("<{kind}^>") };
        writer.add(&format!("%next{at}:{} = COPY {source}", class(kind)));
    }
    writer.add(LOOP_END);
    writer.code += "  bb.2:\n";
    if is_guarded {
        let from_loop = writer.with_operands("<A^>");
        writer.values = at_entry;
        writer.add(&format!("A = PHI <A^>, %bb.0, {from_loop}, %bb.1"));
    }
    writer.fill(&idioms);
    for _ in 0..1 + writer.below(12) {
        writer.add("DS_WRITE_B32_gfx9 <v*>, {<v*>|<v^>|<V>.sub1|<A>.sub3}, 0, 0~ :: (store (s32), addrspace 3)");
    }
    writer.add("{S_ENDPGM 0|S_ENDPGM 0|S_ENDPGM 0|$sgpr0 = COPY <v> ; SI_RETURN_TO_EPILOG $sgpr0}");

    let Writer { code, ir, .. } = writer;
    let text = format!(
        "--- |\n  {signature} {{\n{ir}  }}\n  declare void @callee(i32 inreg, i32)\n  declare void @together(i32 inreg, i32) #1\n  \
         attributes #0 = {{ {attributes} }}\n  attributes #1 = {{ convergent }}\n...\n---\nname: f\nselected: {selected}\nbody: |\n{code}...\n"
    );
    Program { release, processor, text, is_legal: !idioms.iter().any(|idiom| idiom.starts_with('!')) }
}

fn class(kind: char) -> &'static str {
    CLASSES.iter().find(|class| class.0 == kind).unwrap().1
}

impl Writer<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.choices.split_off_first().map_or(0, |&choice| usize::from(choice) % bound)
    }

    fn fill(&mut self, idioms: &[&str]) {
        for _ in 0..self.below(9) {
            let idiom = idioms[self.below(idioms.len())];
            self.add(idiom);
        }
        self.values.insert('@', vec![self.count]);
        self.ir += "    br label %next\n";
    }

    /// An accumulator that is carried word by word.
    fn gather(&mut self) {
        let first = self.count - 4;
        let words: Vec<_> = (0..4).map(|word| format!("%{}, %subreg.sub{word}", first + word)).collect();
        self.add(&format!(
            "A = REG_SEQUENCE {} ; A = V_MFMA_F32_4X4X1F32_e64 <v@>, <v@>, <A^>, 0, 0, 0~~",
            words.join(", ")
        ));
    }

    fn add(&mut self, idiom: &str) {
        for line in self.expand(idiom.trim_start_matches("! ")).split(" ; ") {
            let line = self.with_operands(line).replace("~~", ", implicit $mode~").replace('~', ", implicit $exec");
            if line == "BR" {
                self.ir += "    br label %next\n";
                continue;
            }
            if let Some(instruction) = line.strip_prefix("IR ") {
                let number = self.define('i');
                self.ir += &format!("    %{number} = {instruction}\n");
                continue;
            }
            let line = match line.split_once(" = ").filter(|(results, _)| !results.starts_with(['$', '%'])) {
                Some((results, rest)) => {
                    let kinds = results.chars().filter(char::is_ascii_alphabetic);
                    let results: Vec<_> = kinds.map(|kind| format!("%{}:{}", self.define(kind), class(kind))).collect();
                    format!("{} = {rest}", results.join(", "))
                }
                None => line,
            };
            if let Some((_, rest)) = line.split_once(&format!("def %{}:", self.count)) {
                self.define(CLASSES.iter().find(|class| rest.starts_with(class.1)).unwrap().0);
            }
            self.code += &format!("    {line}\n");
        }
    }

    fn define(&mut self, kind: char) -> usize {
        self.values.entry(kind).or_default().push(self.count);
        self.count += 1;
        self.count - 1
    }

    /// Resolves each `{A|B}`, the innermost first.
    fn expand(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        while let Some(end) = text.find('}') {
            let start = text[..end].rfind('{').unwrap();
            let options: Vec<_> = text[start + 1..end].split('|').map(str::to_owned).collect();
            text.replace_range(start..=end, &options[self.below(options.len())]);
        }
        text
    }

    fn with_operands(&mut self, line: &str) -> String {
        let mut pieces = line.split('<');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text += &match piece.split_once('>').filter(|(hole, _)| hole.len() <= 3) {
                Some((hole, rest)) => self.operand(hole) + rest,
                None => format!("<{piece}"),
            };
        }
        text
    }

    /// After the kind, `^` is the latest, `^^` the one before, `*` any, `+` the next to be defined, and `@` one of an earlier block.
    fn operand(&mut self, hole: &str) -> String {
        let (kind, mode) = (hole.as_bytes()[0] as char, &hole[1..]);
        let mut known = self.values.get(&kind).cloned().unwrap_or_default();
        known.retain(|&value| mode != "@" || value < self.values[&'@'][0]);
        let age = match (kind, mode) {
            ('k', _) => return CONSTANTS[self.below(CONSTANTS.len())].into(),
            ('x', _) => {
                return ["<v>", "<s>", "{0|5|-1|16}"].map(|it| self.expand(it)).map(|it| self.with_operands(&it))
                    [self.below(3)]
                .clone();
            }
            (_, "+" | "++") => return format!("%{}", self.count + mode.len() - 1),
            _ if known.is_empty() => return "%n".into(),
            (_, "^" | "^^") => mode.len() - 1,
            (_, "*") => self.below(known.len()),
            _ => [0, 0, 1, 1, 2, self.below(known.len())][self.below(6)],
        };
        format!("%{}", known[known.len() - 1 - age.min(known.len() - 1)])
    }
}
