import datetime
import os
import socket

import dask
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from distributed import LocalCluster

from mien import Library, MienError
from mien.parallel import dask_workers as clusters


@pytest.fixture
def tls(tmp_path):
    """Dask's own settings, with one self-signed certificate for every party."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "mien")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - day, now + day
    ).sign(key, hashes.SHA256())
    pem, file = serialization.Encoding.PEM, tmp_path / "cluster.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(secret + certificate.public_bytes(pem))
    settings = {f"tls.{party}.cert": str(file) for party in ("scheduler", "worker", "client")}
    settings |= {"tls.ca-file": str(file), "require-encryption": True}
    with dask.config.set({f"distributed.comm.{name}": value for name, value in settings.items()}):
        yield


def test_a_tls_cluster_that_loses_a_worker_gives_the_local_result(album, tls):
    album.fill(a=20, b=20, c=20)
    cache = album.root / "the workers' own cache"
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, protocol="tls://", host="127.0.0.1",
            dashboard_address=None, env={"MIEN_CACHE": str(cache), "MIEN_MODELS": "nowhere"},
        ) as cluster,
        Library(album.root / "cluster.mien") as library,
    ):  # fmt: skip
        victims = [cluster.workers[0].pid]

        def kill_one(stage, done, total):
            if stage == "Reading files" and victims:
                os.kill(victims.pop(), 9)

        report = library.scan(album.folder, scheduler=cluster.scheduler_address, progress=kill_one)
        assert (victims, report.skipped, report.read) == ([], [], 60)
        assert library.faces() == album.library.faces()
    assert len(list(cache.glob("*.onnx"))) == 3


def test_a_scheduler_that_is_not_there(album, monkeypatch):
    monkeypatch.setattr(clusters, "_PATIENCE", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(MienError, match="Cannot use the Dask scheduler"):
            album.library.scan(album.folder, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_tls_needs_a_certificate(album):
    with pytest.raises(MienError, match="no certificate"):
        album.library.scan(album.folder, scheduler="tls://127.0.0.1:1")


def test_a_plain_address_is_refused_where_tls_is_required(album, tls):
    with pytest.raises(MienError, match="starts with tls://"):
        album.library.scan(album.folder, scheduler="127.0.0.1:1")
