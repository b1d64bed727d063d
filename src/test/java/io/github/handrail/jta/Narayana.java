package io.github.handrail.jta;

import com.arjuna.ats.arjuna.common.CoordinatorEnvironmentBean;
import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.internal.arjuna.objectstore.VolatileStore;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionManagerImple;
import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.agroal.narayana.NarayanaTransactionIntegration;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.time.Duration;

/** A JTA manager that opens no port and writes no file, and pools that enlist in it. */
final class Narayana {
  static final TransactionManager MANAGER = start();

  private Narayana() {}

  private static TransactionManager start() {
    BeanPopulator.getDefaultInstance(CoordinatorEnvironmentBean.class)
        .setTransactionStatusManagerEnable(false);
    BeanPopulator.getDefaultInstance(ObjectStoreEnvironmentBean.class)
        .setObjectStoreType(VolatileStore.class.getName());
    return new TransactionManagerImple();
  }

  static AgroalDataSource pool(String url) throws SQLException {
    var settings = new AgroalDataSourceConfigurationSupplier().metricsEnabled();
    settings
        .connectionPoolConfiguration()
        .maxSize(4)
        .acquisitionTimeout(Duration.ofSeconds(10))
        .transactionIntegration(
            new NarayanaTransactionIntegration(
                MANAGER, new TransactionSynchronizationRegistryImple()))
        .connectionFactoryConfiguration()
        .jdbcUrl(url);
    return AgroalDataSource.from(settings);
  }
}
