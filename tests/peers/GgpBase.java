// Runs ggp-base's own game server, or one of its sample players, without its online repository.
// Usage, with a compiled copy of ggp-base and its libraries in CLASSPATH:
//   java tests/peers/GgpBase.java referee RULES.kif PORT...   one `anygame player` port for each role
//   java tests/peers/GgpBase.java player PORT NAME            such as SampleMonteCarloGamer
// ggp-base's players listen on every interface, so run them only where that is harmless.
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.ggp.base.player.GamePlayer;
import org.ggp.base.player.gamer.Gamer;
import org.ggp.base.server.GameServer;
import org.ggp.base.util.game.Game;
import org.ggp.base.util.match.Match;

public class GgpBase {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("player")) {
            Class<?> kind = Class.forName("org.ggp.base.player.gamer.statemachine.sample." + args[2]);
            new GamePlayer(Integer.parseInt(args[1]), (Gamer) kind.getConstructor().newInstance()).run();
            return;
        }
        Game game = Game.createEphemeralGame(Game.preprocessRulesheet(Files.readString(Path.of(args[1]))));
        List<Integer> ports = Arrays.stream(args).skip(2).map(Integer::valueOf).toList();
        Match match = new Match("m" + System.nanoTime(), -1, 5, 2, game, "");
        match.setPlayerNamesFromHost(ports.stream().map(port -> "p" + port).toList());
        GameServer server = new GameServer(match, ports.stream().map(port -> "127.0.0.1").toList(), ports);
        AtomicInteger errors = new AtomicInteger();
        server.addObserver(event -> {
            if (event.getClass().getSimpleName().matches(".*(Illegal|Timeout|Error).*")) errors.incrementAndGet();
        });
        server.start();
        server.join();
        System.out.println(args[1] + ": goals " + server.getGoals() + ", " + errors + " errors");
        System.exit(errors.get() == 0 && match.isCompleted() ? 0 : 1);
    }
}
