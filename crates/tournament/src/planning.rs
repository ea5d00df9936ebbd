//! The checks that make a plan of a request.

use anygame_engine::Game;
use anygame_protocol::PlayerConfig;
use anygame_referee::driver::DiceSource;
use anygame_referee::{Match, fresh_seed};
use anygame_rules::Rules;

use crate::gauntlet::{Fixtures, Test};
use crate::mistakes::{Mistake, Mistakes};
use crate::models::{check_named_model, name_found_model};
use crate::plan::{Clocks, Entrant, Format, Gauntlet, Plan, PlannedGame};
use crate::request::{Entry, FoundGame, GameEntry, Request, Resolver, Unresolved};
use crate::schedule::Schedule;

const MAX_PLAYERS: usize = 300;
const MAX_GRADED_PLAYERS: usize = 500;
const MAX_OPPONENTS: usize = 50;
const MAX_GAMES: usize = 500;
const MAX_ROUNDS: usize = 10_000_000;
const MAX_MATCHES: usize = 100_000_000;
const MAX_OPENING: usize = 1000;
const MAX_NAME: usize = 200;
const DEFAULT_THRESHOLD: f64 = 50.0;

pub fn is_name(text: &str) -> bool {
    !text.trim().is_empty() && text.len() <= MAX_NAME && !text.contains(char::is_control)
}

impl Request {
    /// Gives every mistake, if there is any. `earlier` is the stored plan of the same name, whose seed,
    /// dice and shipped games carry over.
    pub fn plan(&self, resolver: &mut dyn Resolver, earlier: Option<&Plan>) -> Result<Plan, Vec<Mistake>> {
        let (plan, mut mistakes) = self.draft(resolver, earlier);
        let (count, most) = match &plan.gauntlet {
            Some(gauntlet) => (gauntlet.lanes.len(), MAX_GRADED_PLAYERS),
            None => (plan.players.len(), MAX_PLAYERS),
        };
        // A player that is wrong has been reported already.
        let count = count.max(self.players.len());
        let key = if self.player_folder.is_some() { "player_folder" } else { "players" };
        if !mistakes.0.iter().any(|mistake| mistake.key == "player_folder") {
            mistakes.require((1..=most).contains(&count), key, format!("give from 1 to {most} players"));
        }
        let is_duel = count == 2 && self.format == Format::RoundRobin;
        mistakes.require(
            is_duel || !self.stop_when_clear,
            "stop_when_clear",
            "`stop_when_clear` needs a round robin of two players",
        );
        for PlannedGame { name, roles, .. } in plan.games.iter().filter(|game| game.roles.len() > 1) {
            let message = format!("`{name}` takes {} players, and only one is entered", roles.len());
            mistakes.require(count != 1 || plan.gauntlet.is_some(), "games", message);
        }
        if mistakes.0.is_empty() {
            let fits = Schedule::most_matches(&plan) <= MAX_MATCHES;
            mistakes.require(fits, "rounds", format!("that makes more than {MAX_MATCHES} matches"));
        }
        if mistakes.0.is_empty() { Ok(plan) } else { Err(mistakes.0) }
    }

    /// A plan that more players will join, so that it may have none yet.
    pub fn open_plan(&self, resolver: &mut dyn Resolver) -> Result<Plan, Vec<Mistake>> {
        let (plan, mistakes) = self.draft(resolver, None);
        if mistakes.0.is_empty() { Ok(plan) } else { Err(mistakes.0) }
    }

    fn draft(&self, resolver: &mut dyn Resolver, earlier: Option<&Plan>) -> (Plan, Mistakes) {
        let mut mistakes = Mistakes::default();
        mistakes.require(
            is_name(&self.name),
            "name",
            format!("the name must be one line of 1 to {MAX_NAME} bytes"),
        );
        mistakes.require(
            (1..=MAX_GAMES).contains(&self.games.len()),
            "games",
            format!("give from 1 to {MAX_GAMES} games"),
        );
        mistakes.require_within("rounds", self.rounds.unwrap_or(1), 1..=MAX_ROUNDS);
        mistakes.require_within("openings", self.openings, 0..=MAX_OPENING);
        mistakes.require_within("script_speed", self.script_speed.unwrap_or(1.0), 1.0..=10_000.0);
        let start_clock = mistakes.clock("start_clock", "start_clock", self.start_clock.unwrap_or(10.0));
        let play_clock = mistakes.clock("play_clock", "play_clock", self.play_clock.unwrap_or(1.0));
        let mut games = self.resolve_games(
            resolver,
            earlier,
            Clocks { start: start_clock, play: play_clock },
            &mut mistakes,
        );
        self.check_gauntlet(&games, &mut mistakes);
        let players = self.resolve_players(resolver, &games, &mut mistakes);
        if let Some(models) = resolver.models().filter(|_| mistakes.0.is_empty()) {
            for (place, game) in games.iter_mut().enumerate().filter(|_| earlier.is_none()) {
                mistakes.note("games", place, name_found_model(game, &players, models));
            }
        }
        let opponents = players.len().min(self.opponents.len());
        let gauntlet =
            Gauntlet { opponents, thresholds: Vec::new(), lanes: (0..players.len() - opponents).collect() };
        let swiss_rounds = players.len().next_power_of_two().ilog2().max(1) as usize;
        let mut plan = Plan {
            name: self.name.clone(),
            games,
            players,
            format: self.format,
            rounds: self.rounds.unwrap_or(if self.format == Format::Swiss { swiss_rounds } else { 1 }),
            start_clock,
            play_clock,
            penalty: self.penalty,
            seed: self.seed.or(earlier.map(|plan| plan.seed)).unwrap_or_else(fresh_seed),
            dice: earlier.map_or(DiceSource::for_request(self.seed), |plan| plan.dice),
            stop_when_clear: self.stop_when_clear,
            openings: self.openings,
            looks_ahead: earlier.is_none_or(|plan| plan.looks_ahead),
            gauntlet: (self.format == Format::Gauntlet).then_some(gauntlet),
            script_speed: self.script_speed,
        };
        if plan.gauntlet.is_some() && mistakes.0.is_empty() {
            let thresholds =
                Fixtures::new(&plan).tests.into_iter().map(|test| self.threshold_of(test)).collect();
            plan.gauntlet.get_or_insert_default().thresholds = thresholds;
        }
        (plan, mistakes)
    }

    fn threshold_of(&self, Test { game, opponent }: Test) -> f64 {
        let of_opponent = opponent.and_then(|place| self.opponents[place].threshold());
        of_opponent.or(self.games[game].threshold()).or(self.threshold).unwrap_or(DEFAULT_THRESHOLD)
    }

    fn check_gauntlet(&self, games: &[PlannedGame], mistakes: &mut Mistakes) {
        let is_gauntlet = self.format == Format::Gauntlet;
        let needs_opponents = is_gauntlet && games.iter().any(|game| game.roles.len() > 1);
        let counts = usize::from(needs_opponents)..=MAX_OPPONENTS;
        mistakes.require(
            counts.contains(&self.opponents.len()),
            "opponents",
            format!("give from 1 to {MAX_OPPONENTS} opponents"),
        );
        mistakes.require(
            is_gauntlet || self.opponents.is_empty(),
            "opponents",
            "`opponents` needs format = \"gauntlet\"",
        );
        let has_own = self.players.iter().any(|entry| entry.threshold().is_some());
        mistakes.require(
            !has_own,
            "players",
            "a `threshold` belongs to an opponent or a game, not to a player",
        );
        let of_games = self.games.iter().map(|entry| ("games", entry.threshold()));
        let of_opponents = self.opponents.iter().map(|entry| ("opponents", entry.threshold()));
        for (key, threshold) in of_games.chain(of_opponents).chain([("threshold", self.threshold)]) {
            mistakes.require(
                is_gauntlet || threshold.is_none(),
                key,
                "a `threshold` needs format = \"gauntlet\"",
            );
            let is_percentage = threshold.is_none_or(|value| (0.0..=100.0).contains(&value));
            mistakes.require(is_percentage, key, "a `threshold` is a percentage, from 0 to 100");
        }
    }

    fn resolve_games(
        &self,
        resolver: &mut dyn Resolver,
        earlier: Option<&Plan>,
        usual: Clocks,
        mistakes: &mut Mistakes,
    ) -> Vec<PlannedGame> {
        let mut games = Vec::new();
        for (place, entry) in self.games.iter().enumerate().take(MAX_GAMES) {
            let mut clocks = usual;
            if let &GameEntry::Detailed { start_clock, play_clock, .. } = entry {
                clocks.start = start_clock
                    .map_or(usual.start, |seconds| mistakes.clock("games", "start_clock", seconds));
                clocks.play =
                    play_clock.map_or(usual.play, |seconds| mistakes.clock("games", "play_clock", seconds));
            }
            let game = resolve_game(entry.reference(), resolver, earlier)
                .and_then(|game| self.admit_game(game, &games));
            let game = game.map(|game| PlannedGame { clocks: (clocks != usual).then_some(clocks), ..game });
            games.extend(mistakes.note("games", place, game));
        }
        games
    }

    fn admit_game(&self, game: PlannedGame, others: &[PlannedGame]) -> Result<PlannedGame, Unresolved> {
        let name = &game.name;
        let objection = match game.roles.len() {
            _ if others.iter().any(|other| other.name == *name) => format!("two games are called `{name}`"),
            0 => format!("`{name}` has no role for a player"),
            // A gauntlet gives each of its matches another deal.
            _ if game.is_hidden && self.openings > 0 && self.format != Format::Gauntlet => format!(
                "`{name}` has hidden information, and with `openings` a player would meet the same deal again from another seat"
            ),
            _ => return Ok(game),
        };
        Err(objection.into())
    }

    /// The opponents come first.
    fn resolve_players(
        &self,
        resolver: &mut dyn Resolver,
        games: &[PlannedGame],
        mistakes: &mut Mistakes,
    ) -> Vec<Entrant> {
        let mut players = Vec::new();
        for (key, entries) in [("opponents", &self.opponents), ("players", &self.players)] {
            for (place, entry) in entries.iter().enumerate().take(MAX_GRADED_PLAYERS) {
                let (Entry::Plain(name @ player) | Entry::Named { name, player, .. }) = entry;
                let found = resolver.player(player).map(|config| Entrant { name: name.clone(), config });
                let admitted = found.and_then(|entrant| self.admit_player(entrant, key, games, &players));
                let checked = admitted.and_then(|entrant| {
                    resolver
                        .models()
                        .map_or(Ok(()), |models| check_named_model(&entrant, games, models))
                        .map(|()| entrant)
                });
                players.extend(mistakes.note(key, place, checked));
            }
        }
        let found = self
            .player_folder
            .as_ref()
            .and_then(|path| mistakes.note("player_folder", 0, resolver.folder(path)));
        for entrant in found.unwrap_or_default() {
            match self.admit_player(entrant, "players", games, &players) {
                Ok(entrant) => players.push(entrant),
                Err(reason) => resolver.leave_out(&reason.to_string()),
            }
        }
        if let Some(speed) = self.script_speed {
            players.iter_mut().for_each(|player| player.config.set_speed(speed));
        }
        players
    }

    /// `key` is the list that it comes from.
    fn admit_player(
        &self,
        mut entrant: Entrant,
        key: &str,
        games: &[PlannedGame],
        others: &[Entrant],
    ) -> Result<Entrant, Unresolved> {
        // A gauntlet often has `random` on both sides, or a student's random.js.
        if key == "players"
            && others.iter().take(self.opponents.len()).any(|opponent| opponent.name == entrant.name)
        {
            entrant.name += " (graded)";
        }
        let Entrant { name, config } = &entrant;
        let objection = |game: &PlannedGame| match (config, config.language()) {
            (_, Some(language)) => game.objection_to(language).map(str::to_owned),
            (PlayerConfig::Strategy { .. }, _) => config.objection_to(&Rules::parse(&game.rulesheet).ok()?),
            _ => None,
        };
        let objection = match games.iter().find_map(|game| Some((game, objection(game)?))) {
            Some((game, reason)) => format!("`{name}` cannot play {}: {reason}", game.name),
            _ if !is_name(name) => format!("a player's name must be one line of 1 to {MAX_NAME} bytes"),
            _ if others.iter().any(|other| other.name == *name) => {
                format!(
                    "two players are called `{name}`; tell them apart with {{ name = \"…\", player = \"…\" }}"
                )
            }
            _ => return Ok(entrant),
        };
        Err(objection.into())
    }
}

/// A game that the tournament was begun with stays as it is stored, unless the organiser has changed it.
fn resolve_game(
    reference: &str,
    resolver: &mut dyn Resolver,
    earlier: Option<&Plan>,
) -> Result<PlannedGame, Unresolved> {
    let stored = |name: &str| earlier?.games.iter().find(|game| game.name == name).cloned();
    let FoundGame { name, rulesheet, is_shipped } = match resolver.game(reference) {
        Ok(found) => found,
        Err(error) => return stored(reference).ok_or(error),
    };
    if let Some(game) =
        stored(&name).filter(|game| (is_shipped && !game.is_own) || game.rulesheet == rulesheet)
    {
        return Ok(game);
    }
    let game = Rules::parse(&rulesheet).and_then(|rules| Game::interpreted(&rules));
    let game = game
        .and_then(|game| Match::new(&game).map(|_| game))
        .map_err(|error| format!("`{reference}` has a fault at its {error}"))?;
    Ok(PlannedGame {
        name,
        rulesheet,
        roles: game.player_roles().into_iter().map(|role| game.role_name(role)).collect(),
        is_own: !is_shipped,
        is_hidden: game.is_hidden(),
        model: None,
        has_chance: game.chance().is_some() || game.random_call().is_some(),
        clocks: None,
    })
}
