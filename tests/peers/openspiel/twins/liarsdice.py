from twin import Twin


class Game(Twin):
    game = "liarsdice"
    spiel_game = "liars_dice(numdice=2)"

    def name(self, action, line):
        if self.state.is_chance_node():
            return f"roll({action + 1})"
        text = self.state.action_to_string(action)
        return "liar" if text == "Liar" else f"bid({text.replace('-', ',')})"
