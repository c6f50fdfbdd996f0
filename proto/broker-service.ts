import { concord } from "#wire";
import { defineMethod, defineStream } from "./methods.ts";

export const wire = concord.v1;
export type SearchCall = concord.v1.SearchCall;
export type PlainSearchCall = concord.v1.SearchCall.$Properties;
export type SearchReply = concord.v1.SearchReply;
export type PlainSearchReply = concord.v1.SearchReply.$Properties;

const SERVICE = "/concord.v1.Broker";

export const BROKER_METHODS = {
  search: defineMethod(`${SERVICE}/Search`, wire.SearchRequest, wire.SearchResponse),
  searchStream: defineStream(`${SERVICE}/SearchStream`, wire.SearchStreamRequest, wire.SearchStreamResponse),
  suggest: defineMethod(`${SERVICE}/Suggest`, wire.SuggestRequest, wire.SuggestResponse),
  analyze: defineMethod(`${SERVICE}/Analyze`, wire.AnalyzeRequest, wire.AnalyzeResponse),
  writeDocuments: defineMethod(`${SERVICE}/WriteDocuments`, wire.WriteDocumentsRequest, wire.WriteDocumentsResponse),
  getDocument: defineMethod(`${SERVICE}/GetDocument`, wire.GetDocumentRequest, wire.GetDocumentResponse),
  patchDocument: defineMethod(`${SERVICE}/PatchDocument`, wire.PatchDocumentRequest, wire.PatchDocumentResponse),
  deleteDocument: defineMethod(`${SERVICE}/DeleteDocument`, wire.DeleteDocumentRequest, wire.DeleteDocumentResponse),
  exportDocuments: defineMethod(
    `${SERVICE}/ExportDocuments`,
    wire.ExportDocumentsRequest,
    wire.ExportDocumentsResponse,
    true,
  ),
  putCollection: defineMethod(`${SERVICE}/PutCollection`, wire.PutCollectionRequest, wire.PutCollectionResponse),
  getCollection: defineMethod(`${SERVICE}/GetCollection`, wire.GetCollectionRequest, wire.GetCollectionResponse),
  listCollections: defineMethod(
    `${SERVICE}/ListCollections`,
    wire.ListCollectionsRequest,
    wire.ListCollectionsResponse,
  ),
  deleteCollection: defineMethod(
    `${SERVICE}/DeleteCollection`,
    wire.DeleteCollectionRequest,
    wire.DeleteCollectionResponse,
  ),
  deleteDocuments: defineMethod(
    `${SERVICE}/DeleteDocuments`,
    wire.DeleteDocumentsRequest,
    wire.DeleteDocumentsResponse,
  ),
  reindex: defineMethod(`${SERVICE}/Reindex`, wire.ReindexRequest, wire.ReindexResponse, true),
  cancelReindex: defineMethod(`${SERVICE}/CancelReindex`, wire.CancelReindexRequest, wire.CancelReindexResponse),
  renameCollections: defineMethod(
    `${SERVICE}/RenameCollections`,
    wire.RenameCollectionsRequest,
    wire.RenameCollectionsResponse,
  ),
  repartition: defineMethod(`${SERVICE}/Repartition`, wire.RepartitionRequest, wire.RepartitionResponse, true),
  cancelRepartition: defineMethod(
    `${SERVICE}/CancelRepartition`,
    wire.CancelRepartitionRequest,
    wire.CancelRepartitionResponse,
  ),
  getStatus: defineMethod(`${SERVICE}/GetStatus`, wire.GetStatusRequest, wire.GetStatusResponse),
};
