"""The JARs that Spark needs for Delta and S3, fetched once by the Ivy that ships with Spark."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import delta
import pyspark

from egolake.core.errors import EgolakeError
from egolake.core.locations import cache_dir

# `delta.configure_spark_with_delta_pip` asks Maven for the first and its 32 dependencies at every
# start, which works neither offline nor under spark-submit. These two are all that is needed.
DELTA = (
    f"io.delta:delta-spark_{pyspark.__version__.rpartition('.')[0]}_2.13:{delta.__version__}",
    f"io.delta:delta-storage:{delta.__version__}",
)
S3 = (
    "org.apache.hadoop:hadoop-aws:3.5.0",
    "software.amazon.awssdk:bundle:2.35.4",
    "software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.3.1",
)


def jars(s3: bool = False) -> list[Path]:
    return [_jar(coordinate) for coordinate in (DELTA + S3 if s3 else DELTA)]


def _jar(coordinate: str) -> Path:
    group, artifact, version = coordinate.split(":")
    jar = cache_dir() / "jars" / f"{artifact}-{version}.jar"
    if jar.exists():
        return jar
    jar.parent.mkdir(exist_ok=True)
    spark_home = os.environ.get("SPARK_HOME") or Path(pyspark.__file__).parent
    ivy = next(Path(spark_home, "jars").glob("ivy-*.jar"))
    settings = os.environ.get("EGOLAKE_IVY_SETTINGS")
    with TemporaryDirectory(dir=jar.parent) as work:
        command = [find_java(), "-jar", str(ivy), "-cache", work, "-notransitive"]
        command += ["-settings", settings] if settings else []
        command += ["-dependency", group, artifact, version, "-confs", "master"]
        subprocess.run(
            [*command, "-retrieve", "[artifact].[ext]"], cwd=work, capture_output=True, check=False
        )
        fetched = Path(work, f"{artifact}.jar")
        if not fetched.exists():
            raise EgolakeError(
                f"Could not download {coordinate} from Maven; run `egolake fetch` on a machine "
                "with internet and point EGOLAKE_CACHE at the folder that it fills."
            )
        fetched.replace(jar)
    return jar


def find_java() -> str:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    if java is None:
        where = f"under JAVA_HOME ({home})" if home else "on PATH"
        raise EgolakeError(f"Java was not found {where}; install Java 17 or 21.")
    return java
