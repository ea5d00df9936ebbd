//! Draws chance's moves in the lanes, exactly by their odds.

use super::plane::{LANES, Plane};
use super::positions::Positions;
use super::program::Program;
use crate::odds::weight;
use crate::question::Question;
use crate::random::{Random, below};

/// The lanes in which a move is legal and has this weight.
struct Ticket {
    action: usize,
    weight: usize,
    lanes: Plane,
}

pub struct Dice {
    pub random: Random,
    /// By the circuit's answer about odds, its move and any weight that makes sense.
    odds: Vec<(Option<usize>, Option<u32>)>,
    answers: Vec<Plane>,
    tickets: Vec<Ticket>,
    /// By move, the lanes in which the rules give it odds.
    has_odds: Vec<Plane>,
}

impl Dice {
    pub fn new(program: &Program, random: Random) -> Self {
        let odds = program.game.circuit.iter().flat_map(|circuit| {
            circuit.answers[Question::Odds as usize].iter().map(|&(_, pair)| {
                let args = circuit.terms.args(pair);
                (program.encoding.moves.number(args[0]), weight(args[1], &circuit.terms))
            })
        });
        Self { random, odds: odds.collect(), answers: Vec::new(), tickets: Vec::new(), has_odds: Vec::new() }
    }

    /// Chooses a move for chance's seat. Gives the lanes that a machine must draw in, or find fault with.
    #[inline(always)]
    pub fn draw(
        &mut self,
        program: &Program,
        positions: &mut Positions,
        seat: usize,
        lanes: Plane,
        chosen: &mut [Plane],
    ) -> Plane {
        let mut left = match program.game.has_odds() {
            true => positions.ask(program, Question::Odds, lanes, &[], &mut self.answers),
            false => Plane::NONE,
        };
        let legal = &positions.planes[positions.legal.clone()][program.moves_of(seat)];
        left |= self.issue_tickets(legal, lanes);

        let mut rests = [0; LANES];
        for ticket in &self.tickets {
            ticket.lanes.for_each(|lane| rests[lane] += ticket.weight);
        }
        (lanes & !left).for_each(|lane| match rests[lane] {
            0 => left.insert(lane),
            total => rests[lane] = below(&mut self.random, total),
        });
        let mut undrawn = lanes & !left;
        let chosen = &mut chosen[program.moves_of(seat)];
        for ticket in &self.tickets {
            let mut winners = Plane::NONE;
            (ticket.lanes & undrawn).for_each(|lane| {
                winners.0[lane % 8] |= u64::from(rests[lane] < ticket.weight) << (lane / 8);
                rests[lane] = rests[lane].wrapping_sub(ticket.weight);
            });
            chosen[ticket.action] |= winners;
            undrawn &= !winners;
        }
        left
    }

    /// Gives the lanes whose odds make no sense.
    #[inline(always)]
    fn issue_tickets(&mut self, legal: &[Plane], lanes: Plane) -> Plane {
        let mut senseless = Plane::NONE;
        self.tickets.clear();
        self.has_odds.clear();
        self.has_odds.resize(legal.len(), Plane::NONE);
        for (&answer, &(action, weight)) in self.answers.iter().zip(&self.odds) {
            let Some(action) = action else { continue };
            let lanes = answer & legal[action];
            senseless |= lanes & if weight.is_some() { self.has_odds[action] } else { Plane::ALL };
            self.has_odds[action] |= lanes;
            if lanes.any() {
                self.tickets.push(Ticket { action, weight: weight.unwrap_or(0) as usize, lanes });
            }
        }
        for (action, (&legal, &has_odds)) in legal.iter().zip(&self.has_odds).enumerate() {
            let lanes = lanes & legal & !has_odds;
            if lanes.any() {
                self.tickets.push(Ticket { action, weight: 1, lanes });
            }
        }
        senseless
    }
}
