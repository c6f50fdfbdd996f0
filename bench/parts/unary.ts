import { Deadline } from "../../core/deadline.ts";
import { DEFAULTS } from "../../core/limits.ts";
import { BROKER_METHODS } from "../../proto/broker-service.ts";
import { connect } from "../../proto/channels.ts";
import { searchRequestToWire } from "../../proto/mapping/requests.ts";
import { searchResponseFromWire } from "../../proto/mapping/responses.ts";
import { callUnary } from "../../proto/methods.ts";
import { COLLECTION, overHttp, routeOf } from "../engines/engine.ts";
import { paragraphs } from "../report/markdown.ts";
import { workloadTable } from "../report/tables.ts";
import { SearchTrial } from "../search-trial.ts";
import { MIXED } from "../workloads/ranking.ts";
import { searchOf } from "../workloads/workload.ts";
import type { Part } from "./part.ts";

/** One gRPC call for each search, as a generated client makes them, beside the other two routes. */
export const unary: Part = {
  name: "unary",
  usesServers: true,
  async run(stage) {
    const concord = await stage.concord();
    const channel = connect(concord.broker);
    const route = routeOf("Concord unary gRPC", (question) => async () => {
      const request = searchOf(question);
      const deadline = new Deadline(DEFAULTS.searchTimeoutMs);
      const reply = await callUnary(channel, BROKER_METHODS.search, searchRequestToWire(COLLECTION, request), deadline);
      const hits = searchResponseFromWire(reply, request).hits.map(({ id, score }) => ({ id, score }));
      return () => ({ hits });
    });
    try {
      const trial = new SearchTrial(this.name, stage, [overHttp(concord, { routes: [...concord.routes, route] })]);
      await trial.warmUp([MIXED]);
      // Its own code is cold even where an earlier part has warmed the server.
      await new SearchTrial(`${this.name} alone`, stage, [overHttp(concord, { routes: [route] })]).warmUp([MIXED]);
      const results = await trial.time([{ workload: MIXED, perKind: stage.options.perKind }]);
      return { sections: { "Unary gRPC": paragraphs(await trial.describe(), workloadTable(results)) } };
    } finally {
      channel.close();
    }
  },
};
