//! Branches, loops and jumps.

use super::dead_code::Outcome;
use super::value::{Family, Flow, Value, Variant};
use super::walker::{JumpTarget, Walker};
use syn::{
    Arm, BinOp, Block, Expr, ExprBinary, ExprIf, ExprMatch, ExprTry, ExprUnary, Label, Lifetime, Local, Pat, UnOp,
};

/// What decides whether a loop takes another turn.
#[derive(Clone, Copy)]
enum LoopHead<'a> {
    Endless,
    While(&'a syn::ExprWhile),
    For(&'a Pat),
}

impl Walker<'_> {
    pub fn control_flow(&mut self, expression: &Expr) -> Value {
        match expression {
            Expr::If(decision) => return self.if_expression(decision),
            Expr::Match(decision) => return self.match_expression(decision),
            Expr::Try(question) => return self.question_mark(question),
            Expr::Block(block) if block.label.is_none() => return self.block(&block.block),
            Expr::Unsafe(block) => return self.block(&block.block),
            Expr::Block(block) => {
                let target = self.within(block.label.as_ref(), false, |walker| drop(walker.block(&block.block)));
                self.flow = self.flow.max(target.after_break);
            }
            Expr::Loop(looped) => self.any_loop(looped.label.as_ref(), LoopHead::Endless, &looped.body),
            Expr::While(looped) => self.any_loop(looped.label.as_ref(), LoopHead::While(looped), &looped.body),
            Expr::ForLoop(looped) => {
                self.expression(&looped.expr);
                self.any_loop(looped.label.as_ref(), LoopHead::For(&looped.pat), &looped.body);
            }
            Expr::Return(exit) => {
                let result = exit.expr.as_ref().map_or(Value::Unknown, |value| self.expression(value));
                self.add_return(result);
                self.flow = Flow::Unreachable;
            }
            Expr::Break(exit) => {
                exit.expr.iter().for_each(|value| drop(self.expression(value)));
                self.jump(exit.label.as_ref(), |target| &mut target.after_break);
            }
            Expr::Continue(exit) => self.jump(exit.label.as_ref(), |target| &mut target.after_continue),

            _ => return self.children(expression),
        }
        Value::Unknown
    }

    /// The flows after the condition has held, and after it has failed. The locals that it binds stay in scope.
    pub fn condition(&mut self, condition: &Expr) -> [Flow; 2] {
        match condition {
            _ if self.flow == Flow::Unreachable => {
                self.mark_dead(condition);
                [Flow::Unreachable; 2]
            }
            Expr::Paren(inner) => self.condition(&inner.expr),
            Expr::Unary(ExprUnary { op: UnOp::Not(_), expr, .. }) => {
                let [if_true, if_false] = self.condition(expr);
                [if_false, if_true]
            }
            Expr::Binary(ExprBinary { op: BinOp::And(_), left, right, .. }) => {
                let [left_true, left_false] = self.operand(left, self.flow);
                let [right_true, right_false] = self.operand(right, left_true);
                [right_true, left_false.max(right_false)]
            }
            Expr::Binary(ExprBinary { op: BinOp::Or(_), left, right, .. }) => {
                let [left_true, left_false] = self.operand(left, self.flow);
                let [right_true, right_false] = self.operand(right, left_false);
                [left_true.max(right_true), right_false]
            }
            Expr::Let(binding) => {
                let value = self.scrutinee(&binding.expr, &[&binding.pat]);
                let matches = self.bind(&binding.pat, &value);
                self.flow.split(matches)
            }
            _ => {
                let truth = self.expression(condition).truth();
                self.flow.split(truth)
            }
        }
    }

    fn operand(&mut self, operand: &Expr, flow: Flow) -> [Flow; 2] {
        self.flow = flow;
        let flows = self.condition(operand);
        if !is_decision(operand) {
            self.mark_outcomes(operand, Outcome::Operand, flows);
        }
        flows
    }

    pub fn condition_as_value(&mut self, condition: &Expr) -> Value {
        let flows = self.condition(condition);
        self.value_of_outcomes(flows)
    }

    /// Joins the two sides of a condition, and gives its value.
    pub fn value_of_outcomes(&mut self, [if_true, if_false]: [Flow; 2]) -> Value {
        self.flow = if_true.max(if_false);
        match (if_true, if_false) {
            (Flow::Unreachable, _) => Value::Bool(false),
            (_, Flow::Unreachable) => Value::Bool(true),
            _ => Value::Unknown,
        }
    }

    /// Walks one side of a decision, or marks it as dead.
    fn side(&mut self, expression: &Expr, flow: Flow) -> Value {
        self.flow = flow;
        if flow == Flow::Unreachable {
            self.mark_dead(expression);
        }
        self.expression(expression)
    }

    fn if_expression(&mut self, decision: &ExprIf) -> Value {
        let outer_locals = self.locals.len();
        let [if_true, if_false] = self.condition(&decision.cond);
        self.mark_outcomes(&decision.if_token, Outcome::Branch, [if_true, if_false]);
        self.flow = if_true;
        let then_value = self.block(&decision.then_branch);
        let after_then = self.flow;
        self.locals.truncate(outer_locals);

        self.flow = if_false;
        let else_value =
            decision.else_branch.as_ref().map_or(Value::Unknown, |(_, branch)| self.side(branch, if_false));
        self.flow = self.flow.max(after_then);
        then_value.join(else_value)
    }

    fn match_expression(&mut self, decision: &ExprMatch) -> Value {
        let patterns: Vec<_> = decision.arms.iter().map(|arm| &arm.pat).collect();
        let scrutinee = self.scrutinee(&decision.expr, &patterns);
        let mut unmatched = self.flow;
        let mut after = Flow::Unreachable;
        let mut value = Value::Never;
        let mut earlier_patterns = Vec::new();
        for arm in &decision.arms {
            let outer_locals = self.locals.len();
            self.flow = unmatched;
            let [taken, passed] = self.arm_head(arm, &scrutinee, &mut earlier_patterns);
            // An arm with an attribute may be left out by `cfg`.
            unmatched = if arm.attrs.is_empty() { passed } else { unmatched.max(passed) };
            value = value.join(self.side(&arm.body, taken));
            after = after.max(self.flow);
            self.locals.truncate(outer_locals);
        }
        self.flow = after;
        value
    }

    /// The flows into an arm's body, and on to the next arm. `earlier` has the patterns that were surely tried.
    fn arm_head<'p>(&mut self, arm: &'p Arm, scrutinee: &Value, earlier: &mut Vec<&'p Pat>) -> [Flow; 2] {
        let (pattern, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(guarded)),
            pattern => (pattern, None),
        };
        let mut matches = self.bind(pattern, scrutinee);
        if matches.is_none() && earlier.iter().any(|wider| self.covers(wider, pattern, scrutinee)) {
            matches = Some(false);
        }
        if matches.is_none() && guard.is_none() && arm.attrs.is_empty() && *scrutinee != Value::Unknown {
            earlier.push(pattern);
        }
        let [mut taken, mut passed] = self.flow.split(matches);
        if let Some(guarded) = guard {
            self.flow = taken;
            let [held, failed] = self.condition(&guarded.guard);
            self.mark_outcomes(&guarded.if_token, Outcome::Branch, [held, failed]);
            taken = held;
            passed = passed.max(failed);
        }
        if taken == Flow::Unreachable {
            self.mark_dead(pattern);
        }
        [taken, passed]
    }

    pub fn let_statement(&mut self, local: &Local) -> Value {
        let Some(initialiser) = &local.init else {
            self.bind(&local.pat, &Value::Unknown);
            return Value::Unknown;
        };
        let value = self.scrutinee(&initialiser.expr, &[&local.pat]);
        if let Some((else_token, else_branch)) = &initialiser.diverge {
            let flows @ [matched, failed] = self.flow.split(self.matches(&local.pat, &value));
            self.mark_outcomes(else_token, Outcome::Branch, flows);
            self.side(else_branch, failed);
            self.flow = matched;
        }
        self.bind(&local.pat, &value);
        Value::Unknown
    }

    fn question_mark(&mut self, question: &ExprTry) -> Value {
        let value = self.expression(&question.expr);
        let goes_on = match &value {
            Value::Variant(Variant { family: Family::OptionOrResult, name, .. }) => {
                Some(name == "Ok" || name == "Some")
            }
            _ => None,
        };
        let flows @ [continuing, returning] = self.flow.split(goes_on);
        self.mark_outcomes(&question.question_token, Outcome::Branch, flows);
        self.flow = returning;
        self.add_return(if goes_on == Some(false) { value } else { Value::Unknown });
        self.flow = continuing;
        Value::Unknown
    }

    fn any_loop(&mut self, label: Option<&Label>, head: LoopHead, body: &Block) {
        // A later turn starts in whatever state an earlier one leaves. So a first walk, which marks nothing, finds that.
        let mut at_start = self.flow;
        if at_start == Flow::SameState && self.may_mutate {
            let dead_code = self.dead_code.take();
            at_start = at_start.max(self.one_turn(label, head, body));
            self.dead_code = dead_code;
            if self.dead_code.is_none() && at_start == Flow::SameState {
                return;
            }
        }
        self.flow = at_start;
        self.one_turn(label, head, body);
    }

    /// Returns the flow into the next turn, and leaves the walk after the loop.
    fn one_turn(&mut self, label: Option<&Label>, head: LoopHead, body: &Block) -> Flow {
        let outer_locals = self.locals.len();
        let mut finished = Flow::Unreachable;
        let target = self.within(label, true, |walker| {
            let [entered, left] = walker.loop_head(head);
            finished = left;
            walker.flow = entered;
            walker.block(body);
        });
        self.locals.truncate(outer_locals);
        let next_turn = self.flow.max(target.after_continue);
        self.flow = finished.max(target.after_break);
        next_turn
    }

    /// The flows into a loop's body, and out of the loop.
    fn loop_head(&mut self, head: LoopHead) -> [Flow; 2] {
        match head {
            LoopHead::Endless => self.flow.split(Some(true)),
            LoopHead::While(looped) => {
                let flows = self.condition(&looped.cond);
                self.mark_outcomes(&looped.while_token, Outcome::Branch, flows);
                flows
            }
            LoopHead::For(pattern) => {
                self.bind(pattern, &Value::Unknown);
                self.flow.split(None)
            }
        }
    }

    /// Walks the inside of a loop or labelled block, and returns the jumps that led to it.
    fn within(&mut self, label: Option<&Label>, is_loop: bool, walk: impl FnOnce(&mut Self)) -> JumpTarget {
        let label = label.map(|label| label.name.ident.to_string());
        self.jump_targets.push(JumpTarget {
            label,
            is_loop,
            after_break: Flow::Unreachable,
            after_continue: Flow::Unreachable,
        });
        walk(self);
        self.jump_targets.pop().expect("each walk pops only what it has pushed")
    }

    fn jump(&mut self, label: Option<&Lifetime>, flow_of: fn(&mut JumpTarget) -> &mut Flow) {
        let name = label.map(|label| label.ident.to_string());
        let is_meant = |target: &&mut JumpTarget| if name.is_some() { target.label == name } else { target.is_loop };
        if let Some(flow) = self.jump_targets.iter_mut().rfind(is_meant).map(flow_of) {
            *flow = self.flow.max(*flow);
        }
        self.flow = Flow::Unreachable;
    }
}

/// Whether an operand is itself made of `&&` or `||`, so that only its own operands have goals.
fn is_decision(operand: &Expr) -> bool {
    match operand {
        Expr::Paren(inner) => is_decision(&inner.expr),
        Expr::Unary(ExprUnary { op: UnOp::Not(_), expr, .. }) => is_decision(expr),
        _ => matches!(operand, Expr::Binary(ExprBinary { op: BinOp::And(_) | BinOp::Or(_), .. })),
    }
}
