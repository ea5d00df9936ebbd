//! Makes small random games that use much of each language. Negation is stratified; little else is tidy.

use anygame_engine::random::{Random, below};

const VARIABLES: [&str; 3] = ["X", "Y", "Z"];
const NUMBERS: [&str; 3] = ["1", "2", "3"];
const STORED: [(&str, usize); 4] = [("a", 1), ("b", 2), ("c", 2), ("f", 0)];
const VIEWS: [(&str, usize); 4] = [("u", 1), ("v", 2), ("w", 0), ("x", 1)];
const MOVES: [(&str, usize); 3] = [("m", 1), ("n", 2), ("o", 0)];

type Relation = (&'static str, usize);

pub struct Generator {
    random: Random,
    is_kif: bool,
    /// The variables that the rule being written has bound.
    bound: Vec<&'static str>,
}

impl Generator {
    pub fn game(random: Random, is_kif: bool) -> String {
        let mut this = Self { random, is_kif, bound: Vec::new() };
        let roles = &["p", "q", "r"][..1 + this.below(3)];
        let mut sheet: Vec<_> = NUMBERS.iter().map(|number| this.term("d", &[number])).collect();
        for (place, role) in roles.iter().enumerate() {
            sheet.push(this.term("role", &[role]));
            sheet.push(this.term("after", &[role, &roles[(place + 1) % roles.len()]]));
        }
        sheet.push(this.term("init", &[this.term("control", &["p"])]));
        for _ in 0..7 {
            let fact = this.any_bound_atom(&STORED);
            sheet.push(this.term("init", &[fact]));
        }
        for level in (0..VIEWS.len()).flat_map(|level| [level; 2]) {
            let body = this.body(level, 3);
            let head = this.bound_atom(VIEWS[level]);
            sheet.push(this.rule(&head, &body));
        }
        for place in 0..4 {
            // One move of each role is always legal, so that most games last.
            let mut body = this.body(VIEWS.len(), place.min(2));
            let action = this.any_bound_atom(&MOVES);
            let head = if is_kif {
                body.push(if place % 2 == 0 { "(role ?r)" } else { "(true (control ?r))" }.to_owned());
                format!("(legal ?r {action})")
            } else {
                format!("legal({action})")
            };
            sheet.push(this.rule(&head, &body));
        }
        sheet.extend(if is_kif { this.next_rules(roles) } else { this.operations() });
        let mut ending = this.body(VIEWS.len(), 2);
        ending.push(this.stored("b", &["3", "3"]));
        sheet.push(this.rule("terminal", &ending));
        for _ in 0..5 {
            let body = this.body(VIEWS.len(), 2);
            let args = [this.pick(roles), this.pick(&["0", "25", "60", "100"])];
            sheet.push(this.rule(&this.term("goal", &args), &body));
        }
        sheet.join("\n")
    }

    fn operations(&mut self) -> Vec<String> {
        let pass = "control(R) & after(R,S) ==> ~control(R) & control(S)";
        let mut sheet = vec![format!("m(_) :: {pass}"), format!("o :: {pass}")];
        sheet.extend((self.below(3) > 0).then(|| format!("n(_,_) :: {pass}")));
        sheet.push(
            "o :: t(N) & plus(N,1,M) ==> ~t(N) & t(M)  init(t(0))  goal(q,N) :- t(N) & leq(2,N)".to_owned(),
        );
        for _ in 0..8 {
            self.bound.clear();
            let head = self.any_binding_atom(&MOVES);
            let count = 1 + self.below(2);
            let conditions = self.conditions(VIEWS.len(), count);
            let effects = [0, 1].map(|_| match self.below(7) {
                0 => self.any_bound_atom(&MOVES[..2]),
                1..=3 => self.any_bound_atom(&STORED),
                _ => format!("~{}", self.any_bound_atom(&STORED)),
            });
            sheet.push(format!("{head} :: {} ==> {}", conditions.join(" & "), effects.join(" & ")));
        }
        sheet
    }

    fn next_rules(&mut self, roles: &[&str]) -> Vec<String> {
        let mut sheet = vec![
            "(<= (next (control ?s)) (true (control ?r)) (after ?r ?s))".to_owned(),
            "(<= (next (b ?x ?y)) (true (b ?x ?y)) (not (does p (n ?x ?y))))".to_owned(),
        ];
        for _ in 0..8 {
            self.bound.clear();
            let action = self.any_binding_atom(&MOVES);
            let mut body = vec![format!("(does {} {action})", self.pick(roles))];
            body.extend(self.conditions(VIEWS.len(), 1));
            let head = format!("(next {})", self.any_bound_atom(&STORED));
            sheet.push(self.rule(&head, &body));
        }
        sheet
    }

    fn body(&mut self, level: usize, most: usize) -> Vec<String> {
        self.bound.clear();
        let count = if most == 0 { 0 } else { 1 + self.below(most) };
        self.conditions(level, count)
    }

    /// They may call the views up to `level`, and negate those below it.
    fn conditions(&mut self, level: usize, count: usize) -> Vec<String> {
        let condition = |_| match self.below(if self.is_kif { 9 } else { 12 }) {
            0..=2 => {
                let atom = self.any_binding_atom(&STORED);
                self.in_state(atom)
            }
            3 | 4 => self.any_binding_atom(&VIEWS[..VIEWS.len().min(level + 1)]),
            5 => self.any_binding_atom(&[("d", 1)]),
            6 => self.negation(level),
            7 => self.bound_atom(("distinct", 2)),
            8 => {
                let branches = [self.negation(level), self.test(level)];
                if self.is_kif { self.term("or", &branches) } else { format!("({})", branches.join(" | ")) }
            }
            9 => self.bound_atom(("leq", 2)),
            10 => format!("plus({},1,K) & a(K)", self.bound_value()),
            _ => format!("countofall(T,b(T,{}),{})", self.bound_value(), self.below(3)),
        };
        (0..count).map(condition).collect()
    }

    fn test(&mut self, level: usize) -> String {
        if level > 0 && self.below(2) == 0 {
            return self.any_bound_atom(&VIEWS[..level]);
        }
        let atom = self.any_bound_atom(&STORED);
        self.in_state(atom)
    }

    fn negation(&mut self, level: usize) -> String {
        let test = self.test(level);
        if self.is_kif { format!("(not {test})") } else { format!("~{test}") }
    }

    fn any_binding_atom(&mut self, relations: &[Relation]) -> String {
        let (name, arity) = self.pick(relations);
        let mut args = Vec::new();
        for _ in 0..arity {
            let is_constant = self.below(4) == 0;
            let arg = self.pick(if is_constant { &NUMBERS } else { &VARIABLES });
            self.bound.extend((!is_constant).then_some(arg));
            args.push(self.spell(arg));
        }
        self.term(name, &args)
    }

    fn any_bound_atom(&mut self, relations: &[Relation]) -> String {
        let relation = self.pick(relations);
        self.bound_atom(relation)
    }

    fn bound_atom(&mut self, (name, arity): Relation) -> String {
        let args: Vec<_> = (0..arity).map(|_| self.bound_value()).collect();
        self.term(name, &args)
    }

    fn bound_value(&mut self) -> String {
        let choices =
            if self.bound.is_empty() || self.below(4) == 0 { NUMBERS.to_vec() } else { self.bound.clone() };
        let value = self.pick(&choices);
        self.spell(value)
    }

    fn spell(&self, value: &str) -> String {
        if self.is_kif && VARIABLES.contains(&value) { format!("?{value}") } else { value.to_owned() }
    }

    fn stored(&self, name: &str, args: &[&str]) -> String {
        self.in_state(self.term(name, args))
    }

    fn in_state(&self, atom: String) -> String {
        if self.is_kif { format!("(true {atom})") } else { atom }
    }

    fn term(&self, name: &str, args: &[impl AsRef<str>]) -> String {
        let args: Vec<_> = args.iter().map(AsRef::as_ref).collect();
        match (args.is_empty(), self.is_kif) {
            (true, _) => name.to_owned(),
            (_, true) => format!("({name} {})", args.join(" ")),
            _ => format!("{name}({})", args.join(",")),
        }
    }

    fn rule(&mut self, head: &str, body: &[String]) -> String {
        if body.is_empty() {
            head.to_owned()
        } else if self.is_kif {
            let mut body = body.to_vec();
            let shift = self.below(body.len());
            body.rotate_left(shift);
            format!("(<= {head} {})", body.join(" "))
        } else {
            format!("{head} :- {}", body.join(" & "))
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        below(&mut self.random, bound)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
