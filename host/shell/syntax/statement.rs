//! The grammar of lists, pipelines and compound commands.

use std::rc::Rc;

use super::parser::Parser;
use super::word::Quoting;
use super::{Node, Part, Word};

impl Parser<'_> {
    pub fn script(&mut self) -> Node {
        let mut nodes = vec![self.list()];
        while self.peek().is_some() {
            self.skip_unexpected();
            nodes.push(self.list());
        }
        sequence(nodes)
    }

    /// Commands up to the end of the text or of the enclosing construct.
    pub fn list(&mut self) -> Node {
        let mut nodes = Vec::new();
        self.skip_lines();
        while !self.at_list_end() {
            let start = self.at;
            let node = self.and_or();
            let in_background = self.eat("&");
            nodes.push(if in_background { Node::Subshell(Box::new(node)) } else { node });
            if !(in_background || self.at_list_end() || self.eat(";") || self.peek() == Some(b'\n')) {
                self.problems.malformed = true;
            }
            if self.at == start {
                self.skip_unexpected();
            }
            self.skip_lines();
        }
        sequence(nodes)
    }

    fn at_list_end(&self) -> bool {
        matches!(self.rest().as_bytes(), [] | [b')', ..] | [b';', b';' | b'&', ..])
            || matches!(self.keyword(), "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
    }

    fn and_or(&mut self) -> Node {
        let first = self.pipeline();
        let mut rest = Vec::new();
        while let Some(operator) = ["&&", "||"].into_iter().find(|operator| self.eat(operator)) {
            self.skip_lines();
            rest.push((operator == "&&", self.pipeline()));
        }
        if rest.is_empty() { first } else { Node::AndOr(Box::new(first), rest) }
    }

    fn pipeline(&mut self) -> Node {
        let (start, mut negated) = (self.at, false);
        loop {
            self.skip_blanks();
            match self.keyword() {
                "!" => negated = self.eat("!"),
                // With other options, it is the program of that name.
                "time" if !self.rest().starts_with("time -") || self.rest().starts_with("time -p ") => {
                    self.eat("time");
                    self.eat_keyword("-p");
                }
                _ => break,
            }
        }
        if self.at > start && matches!(self.peek(), None | Some(b'\n' | b';')) {
            return Node::default();
        }
        let mut stages = vec![self.command()];
        while !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            stages.push(self.command());
        }
        let node = if stages.len() == 1 { stages.remove(0) } else { Node::Pipeline(stages) };
        if negated { Node::Negated(Box::new(node)) } else { node }
    }

    pub fn command(&mut self) -> Node {
        self.count_part();
        self.skip_blanks();
        if !self.at_compound() {
            return self.simple_command();
        }
        let node = self.deeper(Self::compound);
        let redirects: Vec<_> = std::iter::from_fn(|| self.redirect()).collect();
        // A group counts as a level of nesting, even with nothing to redirect.
        let is_group =
            matches!(node, Node::Negated(_) | Node::Sequence(_) | Node::AndOr(..) | Node::Pipeline(_));
        if redirects.is_empty() && !is_group { node } else { Node::Redirected(Box::new(node), redirects) }
    }

    fn at_compound(&self) -> bool {
        self.peek() == Some(b'(')
            || matches!(
                self.keyword(),
                "{" | "[[" | "if" | "case" | "for" | "select" | "while" | "until" | "function" | "coproc"
            )
    }

    fn compound(&mut self) -> Node {
        if let Some(expression) = self.arithmetic("((", "))") {
            return Node::Test(vec![vec![Part::Arithmetic(expression)]]);
        }
        match self.take(self.keyword().len().max(1)) {
            "(" => {
                let body = self.list();
                self.expect(")");
                Node::Subshell(Box::new(body))
            }
            "{" => self.list_until("}"),
            "[[" => self.test(),
            "if" => self.conditional(),
            "case" => self.case(),
            "for" | "select" => self.each(),
            "function" => {
                let name = self.spelled_word();
                self.eat_empty_parentheses();
                self.function(name)
            }
            "coproc" => {
                self.skip_blanks();
                let start = self.at;
                self.at += if self.at_compound() { 0 } else { super::name_length(self.rest()) };
                self.skip_blanks();
                self.at = if self.at_compound() { self.at } else { start };
                Node::Subshell(Box::new(self.command()))
            }
            _ => Node::While(Box::new(self.list()), Box::new(self.loop_body())),
        }
    }

    fn list_until(&mut self, keyword: &str) -> Node {
        let node = self.list();
        self.expect_keyword(keyword);
        node
    }

    pub fn eat_empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        let after = self
            .rest()
            .strip_prefix('(')
            .and_then(|rest| rest.trim_start_matches([' ', '\t']).strip_prefix(')'));
        after.inspect(|after| self.at = self.text.len() - after.len()).is_some()
    }

    pub fn function(&mut self, name: &str) -> Node {
        self.skip_lines();
        if !self.at_compound() {
            self.problems.malformed = true;
            return Node::default();
        }
        Node::Function(name.to_owned(), Rc::new(self.command()))
    }

    fn conditional(&mut self) -> Node {
        let mut arms = vec![(self.list_until("then"), self.list())];
        while self.eat_keyword("elif") {
            arms.push((self.list_until("then"), self.list()));
        }
        let otherwise = if self.eat_keyword("else") { self.list() } else { Node::default() };
        self.expect_keyword("fi");
        Node::If(arms, Box::new(otherwise))
    }

    fn case(&mut self) -> Node {
        let subject = Node::Test(self.next_word().into_iter().collect());
        self.skip_lines();
        self.expect_keyword("in");
        self.skip_lines();
        let mut arms = Vec::new();
        while self.peek().is_some() && self.keyword() != "esac" {
            self.eat("(");
            let mut patterns: Vec<Word> = self.next_word().into_iter().collect();
            self.skip_blanks();
            while self.eat("|") {
                patterns.extend(self.next_word());
                self.skip_blanks();
            }
            self.expect(")");
            arms.push((Node::Test(patterns), self.list()));
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
                break;
            }
            self.skip_lines();
        }
        self.expect_keyword("esac");
        let is_any = |word: &Word| matches!(&word[..], [Part::Bare(any)] if any == "*");
        let last = arms
            .pop_if(|(test, _)| matches!(test, Node::Test(words) if words.len() == 1 && is_any(&words[0])));
        let otherwise = last.map(|(_, body)| body).unwrap_or_default();
        Node::Sequence(vec![subject, Node::If(arms, Box::new(otherwise))])
    }

    fn each(&mut self) -> Node {
        self.skip_blanks();
        if let Some(header) = self.arithmetic("((", "))") {
            let header = Node::Test(vec![vec![Part::Arithmetic(header)]]);
            return Node::While(Box::new(header), Box::new(self.loop_body()));
        }
        let name = self.spelled_word().to_owned();
        self.skip_lines();
        let words = match self.eat_keyword("in") {
            true => std::iter::from_fn(|| self.next_word()).collect(),
            false => vec![self.nested("\"$@\"", |parser| parser.until(Quoting::Bare, b""))],
        };
        Node::For(name, words, Box::new(self.loop_body()))
    }

    fn loop_body(&mut self) -> Node {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines();
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect_keyword("do");
        self.list_until("done")
    }

    /// What follows `[[`. Only the words matter, since a substitution in one of them runs.
    fn test(&mut self) -> Node {
        let mut words = Vec::new();
        loop {
            // In a regular expression, `#` may follow `(` or `|` and start no comment.
            if self.peek() != Some(b'#') {
                self.skip_lines();
            }
            if self.peek().is_none() || self.keyword() == "]]" {
                self.expect("]]");
                return Node::Test(words);
            }
            match self.word() {
                Some(word) => words.push(word),
                None => self.at += 1,
            }
        }
    }
}

fn sequence(mut nodes: Vec<Node>) -> Node {
    if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) }
}
