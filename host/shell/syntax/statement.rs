//! Builds the tree's statements from shuck-parser's.
//!
//! Words are read again from their source text: shuck-parser's own word trees lose escapes, misread
//! nested backticks and drop a substitution that they cannot parse without saying so.

use std::rc::Rc;

use shuck_ast::{self as ast, CompoundCommand as Compound, Span};
use shuck_parser::parser::{ParseResult, Parser};
use shuck_parser::{ShellDialect, ShellProfile};

use super::word::{Quoting, Scanner};
use super::{Assigned, Assignment, Node, Part, Problems, Redirect, RedirectKind, Simple, Word, too_deep};
use crate::shell::MAX_NESTING;

/// About one for each token.
const PARSER_FUEL: usize = 2_000_000;

/// Parses as much of `source` as can be, which itself lies `depth` levels deep.
pub fn parse(source: &str, depth: usize, problems: &mut Problems) -> Node {
    if depth >= MAX_NESTING {
        problems.limit = Some(too_deep());
    }
    if problems.limit.is_some() {
        return Node::NOTHING;
    }
    let parsed = run_parser(source, depth);
    problems.malformed |= parsed.is_err();
    problems.limit = parsed.diagnostics.iter().find_map(|diagnostic| limit(&diagnostic.message));
    if problems.limit.is_some() {
        return Node::NOTHING;
    }
    Builder { source, depth, problems, after_heredoc: Vec::new() }.sequence(&parsed.file.body)
}

pub(super) fn run_parser(source: &str, depth: usize) -> ParseResult {
    let profile = ShellProfile::native(ShellDialect::Bash);
    Parser::with_limits_and_profile(source, MAX_NESTING.saturating_sub(depth), PARSER_FUEL, profile).parse()
}

fn limit(message: &str) -> Option<String> {
    if message.contains("nesting too deep") {
        Some(too_deep())
    } else if message.contains("too long") {
        Some("the command chains more than the limit of 1000 operators".to_owned())
    } else if message.contains("fuel exhausted") {
        Some(format!("the command has more than the limit of {PARSER_FUEL} tokens"))
    } else {
        None
    }
}

struct Builder<'a> {
    source: &'a str,
    depth: usize,
    problems: &'a mut Problems,
    /// Commands that the parser took for the tail of a heredoc.
    after_heredoc: Vec<Node>,
}

impl<'a> Builder<'a> {
    fn sequence(&mut self, statements: &ast::StmtSeq) -> Node {
        let mut nodes = Vec::with_capacity(statements.len());
        for statement in statements.iter() {
            nodes.push(self.statement(statement));
            nodes.append(&mut self.after_heredoc);
        }
        if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) }
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Node {
        let mut node = match &statement.command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Builtin(jump) => self.jump(jump),
            ast::Command::Decl(declaration) => self.declaration(declaration),
            ast::Command::Binary(binary) => self.chain(binary),
            ast::Command::Compound(compound) => {
                self.depth += 1;
                let node = self.compound(compound);
                self.depth -= 1;
                node
            }
            ast::Command::Function(function) => {
                let name = function.header.entries.first().map_or("", |entry| self.text(entry.word.span));
                Node::Function(name.to_owned(), Rc::new(self.statement(&function.body)))
            }
            ast::Command::AnonymousFunction(_) => self.unsupported(),
        };
        if !statement.redirects.is_empty() {
            let redirects = statement.redirects.iter().map(|redirect| self.redirect(redirect)).collect();
            match (&mut node, &statement.command) {
                (Node::Simple(simple), command) if !matches!(command, ast::Command::Compound(_)) => {
                    simple.redirects = redirects;
                }
                _ => node = Node::Redirected(Box::new(node), redirects),
            }
        }
        if statement.negated {
            node = Node::Negated(Box::new(node));
        }
        match statement.terminator {
            Some(ast::StmtTerminator::Background(_)) => Node::Subshell(Box::new(node)),
            _ => node,
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand) -> Node {
        let name = Some(&simple.name).filter(|name| !self.text(name.span).is_empty());
        let words = name.into_iter().chain(&simple.args).map(|word| self.word(word)).collect();
        self.command(&simple.assignments, words, Vec::new())
    }

    fn jump(&mut self, jump: &ast::BuiltinCommand) -> Node {
        use ast::BuiltinCommand::{Break, Continue, Exit, Return};
        let (name, first, rest, assignments) = match jump {
            Break(it) => ("break", &it.depth, &it.extra_args, &it.assignments),
            Continue(it) => ("continue", &it.depth, &it.extra_args, &it.assignments),
            Return(it) => ("return", &it.code, &it.extra_args, &it.assignments),
            Exit(it) => ("exit", &it.code, &it.extra_args, &it.assignments),
        };
        let mut words = vec![vec![Part::Bare(name.to_owned())]];
        words.extend(first.iter().chain(rest).map(|word| self.word(word)));
        self.command(assignments, words, Vec::new())
    }

    fn declaration(&mut self, declaration: &ast::DeclClause) -> Node {
        let mut words = vec![vec![Part::Bare(declaration.variant.to_string())]];
        let mut declared = Vec::new();
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => words.push(self.word(word)),
                ast::DeclOperand::Name(name) => words.push(self.scan(name.span, Quoting::Bare)),
                ast::DeclOperand::Assignment(assignment) => declared.push(self.assignment(assignment)),
            }
        }
        self.command(&declaration.assignments, words, declared)
    }

    fn command(&mut self, leading: &[ast::Assignment], words: Vec<Word>, declared: Vec<Assignment>) -> Node {
        let assignments = leading.iter().map(|assignment| self.assignment(assignment)).collect();
        Node::Simple(Simple { assignments, words, declared, redirects: Vec::new() })
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Assignment {
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => Assigned::Scalar(self.word(word)),
            ast::AssignmentValue::Compound(array) => {
                Assigned::Array(array.elements.iter().map(|element| self.element(element)).collect())
            }
        };
        let index = assignment.target.subscript.as_ref().map(|index| self.subscript(index));
        Assignment { name: assignment.target.name.to_string(), index, append: assignment.append, value }
    }

    fn element(&mut self, element: &ast::ArrayElem) -> (Option<Word>, Word) {
        match element {
            ast::ArrayElem::Sequential(value) => (None, self.word(&value.word)),
            ast::ArrayElem::Keyed { key, value } | ast::ArrayElem::KeyedAppend { key, value } => {
                (Some(self.subscript(key)), self.word(&value.word))
            }
        }
    }

    fn subscript(&mut self, subscript: &ast::Subscript) -> Word {
        self.scan(subscript.span(), Quoting::Heredoc)
    }

    /// Flattens a chain, which the parser nests to the left, without recursing along it.
    fn chain(&mut self, last: &ast::BinaryCommand) -> Node {
        let is_pipe =
            |link: &ast::BinaryCommand| matches!(link.op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let mut links = vec![last];
        let mut first = &last.left;
        while let ast::Command::Binary(link) = &first.command
            && is_pipe(link) == is_pipe(last)
            && first.redirects.is_empty()
        {
            links.push(link);
            first = &link.left;
        }
        let first = self.statement(first);
        let rest =
            links.iter().rev().map(|link| (link.op == ast::BinaryOp::And, self.statement(&link.right)));
        if is_pipe(last) {
            Node::Pipeline(std::iter::once(first).chain(rest.map(|(_, stage)| stage)).collect())
        } else {
            Node::AndOr(Box::new(first), rest.collect())
        }
    }

    fn compound(&mut self, compound: &Compound) -> Node {
        match compound {
            Compound::If(it) => {
                let mut arms = vec![(self.sequence(&it.condition), self.sequence(&it.then_branch))];
                arms.extend(
                    it.elif_branches.iter().map(|(test, body)| (self.sequence(test), self.sequence(body))),
                );
                let otherwise = it.else_branch.as_ref().map_or(Node::NOTHING, |body| self.sequence(body));
                Node::If(arms, Box::new(otherwise))
            }
            Compound::Case(it) => self.case(it),
            Compound::For(it) => {
                let name = it.targets.first().map_or("", |target| self.text(target.span));
                self.each(name, it.words.as_deref(), &it.body)
            }
            Compound::Select(it) => self.each(&it.variable, Some(&it.words), &it.body),
            Compound::ArithmeticFor(it) => {
                let header = self.arithmetic([it.init_span, it.condition_span, it.step_span]);
                Node::While(Box::new(header), Box::new(self.sequence(&it.body)))
            }
            Compound::While(it) => self.repeat(&it.condition, &it.body),
            Compound::Until(it) => self.repeat(&it.condition, &it.body),
            Compound::Subshell(body) => Node::Subshell(Box::new(self.sequence(body))),
            Compound::BraceGroup(body) => self.sequence(body),
            Compound::Arithmetic(it) => self.arithmetic([it.expr_span]),
            Compound::Time(it) => it.command.as_ref().map_or(Node::NOTHING, |timed| self.statement(timed)),
            Compound::Conditional(it) => Node::Test(vec![self.scan(it.span, Quoting::Bare)]),
            Compound::Coproc(it) => Node::Subshell(Box::new(self.statement(&it.body))),
            Compound::Repeat(_) | Compound::Foreach(_) | Compound::Always(_) => self.unsupported(),
        }
    }

    fn case(&mut self, case: &ast::CaseCommand) -> Node {
        let mut arms = vec![(Node::Test(vec![self.word(&case.word)]), Node::NOTHING)];
        let mut otherwise = Node::NOTHING;
        for (position, item) in case.cases.iter().enumerate() {
            let body = self.sequence(&item.body);
            if position + 1 == case.cases.len()
                && matches!(&item.patterns[..], [any] if self.text(any.span) == "*")
            {
                otherwise = body;
            } else {
                let patterns = item.patterns.iter().map(|pattern| self.scan(pattern.span, Quoting::Bare));
                arms.push((Node::Test(patterns.collect()), body));
            }
        }
        let (subject, _) = arms.remove(0);
        Node::Sequence(vec![subject, Node::If(arms, Box::new(otherwise))])
    }

    fn each(&mut self, name: &str, words: Option<&[ast::Word]>, body: &ast::StmtSeq) -> Node {
        let words = match words {
            Some(words) => words.iter().map(|word| self.word(word)).collect(),
            None => vec![Scanner::new("\"$@\"", self.depth, self.problems).whole(Quoting::Bare)],
        };
        Node::For(name.to_owned(), words, Box::new(self.sequence(body)))
    }

    fn repeat(&mut self, condition: &ast::StmtSeq, body: &ast::StmtSeq) -> Node {
        Node::While(Box::new(self.sequence(condition)), Box::new(self.sequence(body)))
    }

    fn arithmetic(&mut self, spans: impl IntoIterator<Item = Option<Span>>) -> Node {
        let expressions = spans.into_iter().flatten();
        Node::Test(
            expressions.map(|span| vec![Part::Arithmetic(self.scan(span, Quoting::Heredoc))]).collect(),
        )
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Redirect {
        use ast::RedirectKind as Parsed;
        let (usual, kind) = match redirect.kind {
            Parsed::Output | Parsed::Clobber | Parsed::OutputBoth => (1, RedirectKind::Write),
            Parsed::Append => (1, RedirectKind::Append),
            Parsed::Input => (0, RedirectKind::Read),
            Parsed::ReadWrite => (0, RedirectKind::ReadWrite),
            Parsed::HereDoc | Parsed::HereDocStrip | Parsed::HereString => (0, RedirectKind::Here),
            Parsed::DupOutput => (1, RedirectKind::Duplicate),
            Parsed::DupInput => (0, RedirectKind::Duplicate),
        };
        let mut target = match &redirect.target {
            ast::RedirectTarget::Word(word) => self.word(word),
            ast::RedirectTarget::Heredoc(heredoc) => self.heredoc(heredoc),
        };
        if redirect.kind == Parsed::HereString {
            target.push(Part::Quoted("\n".to_owned()));
        }
        let descriptor = if redirect.fd_var.is_some() { 10 } else { redirect.fd.unwrap_or(usual) };
        Redirect { descriptor, kind, target }
    }

    fn heredoc(&mut self, heredoc: &ast::Heredoc) -> Word {
        let delimiter = &heredoc.delimiter;
        let raw = self.text(heredoc.body.span);
        let mut body = String::with_capacity(raw.len());
        let (mut line_start, mut consumed) = (0, 0);
        for line in raw.split_inclusive('\n') {
            consumed += line.len();
            let strip = delimiter.strip_tabs && body.len() == line_start;
            body.push_str(if strip { line.trim_start_matches('\t') } else { line });
            let backslashes = line.bytes().rev().skip(1).take_while(|byte| *byte == b'\\').count();
            if !delimiter.quoted && line.ends_with('\n') && backslashes % 2 == 1 {
                body.truncate(body.len() - 2);
            } else if body[line_start..].strip_suffix('\n') == Some(&delimiter.cooked) {
                // Bash joins continued lines before it looks for the delimiter. The parser does not.
                body.truncate(line_start);
                self.after_heredoc.push(parse(&raw[consumed..], self.depth + 1, self.problems));
                break;
            } else {
                line_start = body.len();
            }
        }
        if delimiter.quoted {
            return vec![Part::Quoted(body)];
        }
        Scanner::new(&body, self.depth, self.problems).whole(Quoting::Heredoc)
    }

    fn word(&mut self, word: &ast::Word) -> Word {
        let text = self.text(word.span);
        let mut scanner = Scanner::new(text, self.depth, self.problems);
        note_substitutions(&word.parts, word.span.start.offset(), &mut scanner);
        scanner.whole(Quoting::Bare)
    }

    fn scan(&mut self, span: Span, quoting: Quoting) -> Word {
        Scanner::new(self.text(span), self.depth, self.problems).whole(quoting)
    }

    fn text(&mut self, span: Span) -> &'a str {
        let text = self.source.get(span.start.offset()..span.end.offset());
        self.problems.malformed |= text.is_none();
        text.unwrap_or_default()
    }

    fn unsupported(&mut self) -> Node {
        self.problems.malformed = true;
        Node::NOTHING
    }
}

/// Tells the scanner where the parser saw each substitution end, which saves it the search.
fn note_substitutions(parts: &[ast::WordPartNode], base: usize, scanner: &mut Scanner) {
    for part in parts {
        match &part.kind {
            ast::WordPart::DoubleQuoted { parts, .. } => note_substitutions(parts, base, scanner),
            ast::WordPart::CommandSubstitution { .. } | ast::WordPart::ProcessSubstitution { .. } => {
                let (start, end) = (part.span.start.offset(), part.span.end.offset());
                scanner.ends.insert(start.wrapping_sub(base), end.wrapping_sub(base));
            }
            _ => {}
        }
    }
}
