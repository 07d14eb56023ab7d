// A bot at a URL. Start it, and enter it in the arena:
//   node examples/url_bot.mjs 9000
//   fridgefeast arena greedy http://127.0.0.1:9000/move
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const choose = (view) => view.legal_actions.at(-1);

const server = createServer(async (request, response) => {
  try {
    const { view } = await json(request);
    response.end(JSON.stringify({ action: choose(view) }));
  } catch (error) {
    response.writeHead(400).end(String(error));
  }
});
server.listen(Number(process.argv[2] ?? 9000), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}/move`);
});
