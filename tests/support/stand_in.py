"""A stand-in for TF Serving's REST API, after its `api_rest.md` and its handler's source.

It runs real exports through the session loader, and shares no code with the package.
"""

import base64
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401
from tensorflow_serving.apis import prediction_log_pb2

ROUTE = re.compile(r"/v1/models/([^/:]+)(?:/versions/(\d+))?(:predict)?")


class Refusal(Exception):
    """An HTTP status and a message."""


class Servable:
    """One version, loaded and warmed up."""

    def __init__(self, folder):
        self.session = tf.compat.v1.Session(graph=tf.Graph())
        with self.session.graph.as_default():
            loaded = tf.compat.v1.saved_model.loader.load(self.session, ["serve"], str(folder))
        self.signatures, self.warmed = loaded.signature_def, []
        for record in tf.data.TFRecordDataset(f"{folder}/assets.extra/tf_serving_warmup_requests"):
            request = prediction_log_pb2.PredictionLog.FromString(
                record.numpy()
            ).predict_log.request
            self.run(request.model_spec.signature_name, tf.make_ndarray(request.inputs["text"]))
            self.warmed.append(request.model_spec.signature_name)

    def run(self, name, texts):
        if name not in self.signatures:
            raise Refusal(400, f'Serving signature name: "{name}" not found in signature def')
        signature = self.signatures[name]
        assert signature.method_name == "tensorflow/serving/predict"
        fetches = {key: tensor.name for key, tensor in signature.outputs.items()}
        return self.session.run(fetches, {signature.inputs["text"].name: np.array(texts, object)})


class StandIn(ThreadingHTTPServer):
    """Serves the highest version in a folder that `sscls export` wrote, with its batching config.

    Attributes:
        sizes: The rows of each request so far.
        instead: If set, a function of the request's handler that answers in the model's place.
    """

    daemon_threads = False  # closing waits for them

    def __init__(self, base_path):
        super().__init__(("127.0.0.1", 0), Handler)
        self.base_path, self.loaded, self.sizes, self.instead = Path(base_path), {}, [], None
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}/v1/models/{self.base_path.name}"
        batching = (self.base_path / "batching.config").read_text()
        self.max_batch_size = int(re.search(r"max_batch_size { value: (\d+)", batching)[1])
        self.thread = threading.Thread(target=self.serve_forever)
        self.thread.start()

    def __exit__(self, *exception):
        self.shutdown()
        self.thread.join()
        super().__exit__(*exception)
        for servable in self.loaded.values():
            servable.session.close()

    def find(self, name, version=None):
        latest = max(int(path.name) for path in self.base_path.iterdir() if path.name.isdigit())
        if name != self.base_path.name or int(version or latest) != latest:
            wanted = f"Specific({name}, {version})" if version else f"Latest({name})"
            raise Refusal(404, f"Servable not found for request: {wanted}")
        if latest not in self.loaded:
            self.loaded[latest] = Servable(self.base_path / str(latest))
        return latest, self.loaded[latest]

    def answer(self, method, path, body):
        route = ROUTE.fullmatch(path)
        if not route or (method == "POST") != bool(route[3]):
            raise Refusal(400, f"Malformed request: {method} {path}")
        version, servable = self.find(route[1], route[2])
        if method == "GET":
            return {"model_version_status": [{"version": str(version), "state": "AVAILABLE"}]}
        try:
            request = json.loads(body)
            json.dumps(request, ensure_ascii=False).encode()  # no half of a surrogate pair
        except ValueError as error:
            raise Refusal(400, f"JSON Parse error: {error}") from error
        if ("instances" in request) == ("inputs" in request):
            raise Refusal(400, "Missing 'inputs' or 'instances' key, or both are there")
        given = request.get("instances", request.get("inputs"))
        texts = [_bytes_of(text) for text in (given["text"] if isinstance(given, dict) else given)]
        if not texts:
            raise Refusal(400, "No values in 'instances' array")
        if len(texts) > self.max_batch_size:
            limit = f"maximum input batch size {self.max_batch_size}"
            raise Refusal(400, f"Task size {len(texts)} is larger than {limit}")
        self.sizes.append(len(texts))
        outputs = servable.run(request.get("signature_name") or "serving_default", texts)
        if any(len(values) != len(texts) for values in outputs.values()):
            raise Refusal(400, "Batched output tensor's 0th dimension does not equal the input's")
        columns = {name: values.tolist() for name, values in outputs.items()}
        if len(columns) == 1:  # a lone output goes without its name
            [columns] = [rows] = columns.values()
        else:
            rows = [{name: columns[name][i] for name in columns} for i in range(len(texts))]
        return {"predictions": rows} if "instances" in request else {"outputs": columns}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.instead:
            return self.server.instead(self)
        try:
            status, content = 200, self.server.answer(self.command, self.path, body)
        except Refusal as refusal:
            status, content = refusal.args[0], {"error": refusal.args[1]}
        self.send(status, json.dumps(content, default=bytes.decode, ensure_ascii=False))

    do_GET = do_POST

    def send(self, status, text, **headers):
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(text.encode())}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


def _bytes_of(value):
    if isinstance(value, dict) and "text" in value:
        value = value["text"]
    if isinstance(value, dict) and list(value) == ["b64"]:
        return base64.b64decode(value["b64"])
    if not isinstance(value, str):
        raise Refusal(400, f"JSON Value: {value} is not of expected type: string")
    return value.encode()
